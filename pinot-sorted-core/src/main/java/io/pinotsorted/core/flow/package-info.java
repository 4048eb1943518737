/** Back-pressure for Pinot's gRPC streams, on servers and on brokers. */
@InterfaceAudience.Private
@NullMarked
package io.pinotsorted.core.flow;

import org.apache.pinot.spi.annotations.InterfaceAudience;
import org.jspecify.annotations.NullMarked;
