/** What is measured, and the right answer to each case. Internal: may change in any release. */
@InterfaceAudience.Private
@NullMarked
package io.pinotsorted.bench.cases;

import org.apache.pinot.spi.annotations.InterfaceAudience;
import org.jspecify.annotations.NullMarked;
