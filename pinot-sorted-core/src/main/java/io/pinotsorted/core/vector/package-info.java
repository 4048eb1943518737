/** Columns of values. */
@InterfaceAudience.Private
@NullMarked
package io.pinotsorted.core.vector;

import org.apache.pinot.spi.annotations.InterfaceAudience;
import org.jspecify.annotations.NullMarked;
