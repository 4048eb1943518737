/** Real segments made from generated rows. Internal: may change in any release. */
@InterfaceAudience.Private
@NullMarked
package io.pinotsorted.segments;

import org.apache.pinot.spi.annotations.InterfaceAudience;
import org.jspecify.annotations.NullMarked;
