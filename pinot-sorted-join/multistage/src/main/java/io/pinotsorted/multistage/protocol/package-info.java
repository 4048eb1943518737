/**
 * The plan nodes through which a broker tells servers what to merge. Internal: may change in any
 * release.
 */
@InterfaceAudience.Private
@NullMarked
package io.pinotsorted.multistage.protocol;

import org.apache.pinot.spi.annotations.InterfaceAudience;
import org.jspecify.annotations.NullMarked;
