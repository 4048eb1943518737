/**
 * The multi-stage operators that servers run for a rewritten plan. Internal: may change in any
 * release.
 */
@InterfaceAudience.Private
@NullMarked
package io.pinotsorted.multistage.operator;

import org.apache.pinot.spi.annotations.InterfaceAudience;
import org.jspecify.annotations.NullMarked;
