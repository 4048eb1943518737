/** A multi-stage result on its way through a broker's gRPC endpoint. */
@InterfaceAudience.Private
@NullMarked
package io.pinotsorted.planner.result;

import org.apache.pinot.spi.annotations.InterfaceAudience;
import org.jspecify.annotations.NullMarked;
