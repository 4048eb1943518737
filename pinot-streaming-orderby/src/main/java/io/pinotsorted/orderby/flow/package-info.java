/** Back-pressure for Pinot's gRPC result streams. Internal: may change in any release. */
@InterfaceAudience.Private
@NullMarked
package io.pinotsorted.orderby.flow;

import org.apache.pinot.spi.annotations.InterfaceAudience;
import org.jspecify.annotations.NullMarked;
