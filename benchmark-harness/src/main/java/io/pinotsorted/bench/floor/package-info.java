/** Bare loops that show how little some queries could cost. */
@InterfaceAudience.Private
@NullMarked
package io.pinotsorted.bench.floor;

import org.apache.pinot.spi.annotations.InterfaceAudience;
import org.jspecify.annotations.NullMarked;
