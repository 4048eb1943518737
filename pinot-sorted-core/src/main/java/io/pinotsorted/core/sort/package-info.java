/** Sorts within the memory budget, and on disk past it. */
@InterfaceAudience.Private
@NullMarked
package io.pinotsorted.core.sort;

import org.apache.pinot.spi.annotations.InterfaceAudience;
import org.jspecify.annotations.NullMarked;
