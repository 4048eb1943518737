/** Timing, resource use and the least heap. Internal: may change in any release. */
@InterfaceAudience.Private
@NullMarked
package io.pinotsorted.bench.measure;

import org.apache.pinot.spi.annotations.InterfaceAudience;
import org.jspecify.annotations.NullMarked;
