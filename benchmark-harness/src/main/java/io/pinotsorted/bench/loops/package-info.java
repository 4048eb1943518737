/** JMH benchmarks of the inner loops. Internal: may change in any release. */
@InterfaceAudience.Private
@NullMarked
package io.pinotsorted.bench.loops;

import org.apache.pinot.spi.annotations.InterfaceAudience;
import org.jspecify.annotations.NullMarked;
