/** Results, verdicts, tables and charts. Internal: may change in any release. */
@InterfaceAudience.Private
@NullMarked
package io.pinotsorted.bench.report;

import org.apache.pinot.spi.annotations.InterfaceAudience;
import org.jspecify.annotations.NullMarked;
