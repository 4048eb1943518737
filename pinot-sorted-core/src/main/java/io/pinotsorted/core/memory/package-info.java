/** Memory and disk budgets, and the files that they pay for. */
@InterfaceAudience.Private
@NullMarked
package io.pinotsorted.core.memory;

import org.apache.pinot.spi.annotations.InterfaceAudience;
import org.jspecify.annotations.NullMarked;
