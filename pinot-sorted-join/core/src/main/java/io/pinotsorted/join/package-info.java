/** Merges and joins of sorted streams of rows, free of any engine's types. */
@InterfaceAudience.Private
@NullMarked
package io.pinotsorted.join;

import org.apache.pinot.spi.annotations.InterfaceAudience;
import org.jspecify.annotations.NullMarked;
