/** The cluster demo and the cluster benchmarks. Internal: may change in any release. */
@InterfaceAudience.Private
@NullMarked
package io.pinotsorted.it;

import org.apache.pinot.spi.annotations.InterfaceAudience;
import org.jspecify.annotations.NullMarked;
