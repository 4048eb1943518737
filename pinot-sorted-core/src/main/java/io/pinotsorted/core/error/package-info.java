/** Errors with stable codes. Internal: may change in any release. */
@InterfaceAudience.Private
@NullMarked
package io.pinotsorted.core.error;

import org.apache.pinot.spi.annotations.InterfaceAudience;
import org.jspecify.annotations.NullMarked;
