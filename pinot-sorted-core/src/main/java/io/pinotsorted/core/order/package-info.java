/** The order of rows, and the tree that merges by it. Internal: may change in any release. */
@InterfaceAudience.Private
@NullMarked
package io.pinotsorted.core.order;

import org.apache.pinot.spi.annotations.InterfaceAudience;
import org.jspecify.annotations.NullMarked;
