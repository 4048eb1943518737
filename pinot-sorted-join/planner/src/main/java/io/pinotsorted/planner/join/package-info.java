/** Reads a join's condition, and the orders in which its inputs can be merged. */
@InterfaceAudience.Private
@NullMarked
package io.pinotsorted.planner.join;

import org.apache.pinot.spi.annotations.InterfaceAudience;
import org.jspecify.annotations.NullMarked;
