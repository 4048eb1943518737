/** Bulk readers of columns and expressions. Internal: may change in any release. */
@InterfaceAudience.Private
@NullMarked
package io.pinotsorted.orderby.read;

import org.apache.pinot.spi.annotations.InterfaceAudience;
import org.jspecify.annotations.NullMarked;
