/** Streams of blocks: receiving, merging and sorting them. */
@InterfaceAudience.Private
@NullMarked
package io.pinotsorted.core.stream;

import org.apache.pinot.spi.annotations.InterfaceAudience;
import org.jspecify.annotations.NullMarked;
