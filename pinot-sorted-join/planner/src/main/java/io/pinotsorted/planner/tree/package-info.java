/** The planner's own plan tree, which has no type of Pinot's planner in it. */
@InterfaceAudience.Private
@NullMarked
package io.pinotsorted.planner.tree;

import org.apache.pinot.spi.annotations.InterfaceAudience;
import org.jspecify.annotations.NullMarked;
