/** Columns of values, and batches of keys. Internal: may change in any release. */
@InterfaceAudience.Private
@NullMarked
package io.pinotsorted.core.vector;

import org.apache.pinot.spi.annotations.InterfaceAudience;
import org.jspecify.annotations.NullMarked;
