/** What a broker does around each query: the live switch, hints, the rerun and the report. */
@InterfaceAudience.Private
@NullMarked
package io.pinotsorted.planner.control;

import org.apache.pinot.spi.annotations.InterfaceAudience;
import org.jspecify.annotations.NullMarked;
