/** Exact answers in the single-stage engine: what a broker asks of its servers, and checks. */
@InterfaceAudience.Private
@NullMarked
package io.pinotsorted.planner.reduce;

import org.apache.pinot.spi.annotations.InterfaceAudience;
import org.jspecify.annotations.NullMarked;
