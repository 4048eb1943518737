/** What a broker knows of its tables, and estimates from that. */
@InterfaceAudience.Private
@NullMarked
package io.pinotsorted.planner.statistics;

import org.apache.pinot.spi.annotations.InterfaceAudience;
import org.jspecify.annotations.NullMarked;
