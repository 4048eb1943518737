/** Batches as bytes, for a spill file or for another process. */
@InterfaceAudience.Private
@NullMarked
package io.pinotsorted.core.codec;

import org.apache.pinot.spi.annotations.InterfaceAudience;
import org.jspecify.annotations.NullMarked;
