/** Chooses how each operator runs, by cost. */
@InterfaceAudience.Private
@NullMarked
package io.pinotsorted.planner.plan;

import org.apache.pinot.spi.annotations.InterfaceAudience;
import org.jspecify.annotations.NullMarked;
