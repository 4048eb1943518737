/** Server metrics. Internal: may change in any release. */
@InterfaceAudience.Private
@NullMarked
package io.pinotsorted.core.metrics;

import org.apache.pinot.spi.annotations.InterfaceAudience;
import org.jspecify.annotations.NullMarked;
