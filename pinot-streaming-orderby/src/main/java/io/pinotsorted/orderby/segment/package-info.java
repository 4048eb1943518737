/** One segment's matching rows, in order. Internal: may change in any release. */
@InterfaceAudience.Private
@NullMarked
package io.pinotsorted.orderby.segment;

import org.apache.pinot.spi.annotations.InterfaceAudience;
import org.jspecify.annotations.NullMarked;
