/** The benchmark command. Internal: may change in any release. */
@InterfaceAudience.Private
@NullMarked
package io.pinotsorted.bench;

import org.apache.pinot.spi.annotations.InterfaceAudience;
import org.jspecify.annotations.NullMarked;
