/** The ordered stream, its batches, and the steps that need no memory. */
@InterfaceAudience.Private
@NullMarked
package io.pinotsorted.core.stream;

import org.apache.pinot.spi.annotations.InterfaceAudience;
import org.jspecify.annotations.NullMarked;
