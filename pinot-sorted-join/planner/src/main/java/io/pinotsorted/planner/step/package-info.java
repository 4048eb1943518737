/** The plugin's operators as a plan names them, and as they travel to servers. */
@InterfaceAudience.Private
@NullMarked
package io.pinotsorted.planner.step;

import org.apache.pinot.spi.annotations.InterfaceAudience;
import org.jspecify.annotations.NullMarked;
