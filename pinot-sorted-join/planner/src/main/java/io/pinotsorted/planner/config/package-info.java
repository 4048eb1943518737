/** The options, keys and hints that steer the planner, and its errors. */
@InterfaceAudience.Private
@NullMarked
package io.pinotsorted.planner.config;

import org.apache.pinot.spi.annotations.InterfaceAudience;
import org.jspecify.annotations.NullMarked;
