/**
 * Pinot's query executor and gRPC service, in this process and on loopback. Internal: may change in
 * any release.
 */
@InterfaceAudience.Private
@NullMarked
package io.pinotsorted.cli.embedded;

import org.apache.pinot.spi.annotations.InterfaceAudience;
import org.jspecify.annotations.NullMarked;
