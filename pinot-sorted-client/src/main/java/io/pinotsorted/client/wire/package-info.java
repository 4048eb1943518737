/** Ordered streams from Pinot's gRPC service. Internal: may change in any release. */
@InterfaceAudience.Private
@NullMarked
package io.pinotsorted.client.wire;

import org.apache.pinot.spi.annotations.InterfaceAudience;
import org.jspecify.annotations.NullMarked;
