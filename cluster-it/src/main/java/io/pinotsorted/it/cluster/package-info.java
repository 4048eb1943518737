/** Starts a Pinot cluster and speaks HTTP to it. Internal: may change in any release. */
@InterfaceAudience.Private
@NullMarked
package io.pinotsorted.it.cluster;

import org.apache.pinot.spi.annotations.InterfaceAudience;
import org.jspecify.annotations.NullMarked;
