/** Translates Pinot's plans to the planner's, and back. */
@InterfaceAudience.Private
@NullMarked
package io.pinotsorted.multistage.plan;

import org.apache.pinot.spi.annotations.InterfaceAudience;
import org.jspecify.annotations.NullMarked;
