/** Rows that move to disk when memory runs out. */
@InterfaceAudience.Private
@NullMarked
package io.pinotsorted.core.spill;

import org.apache.pinot.spi.annotations.InterfaceAudience;
import org.jspecify.annotations.NullMarked;
