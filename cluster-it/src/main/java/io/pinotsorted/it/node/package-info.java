/**
 * What runs inside the processes of a test cluster, beside Pinot. Internal: may change in any
 * release.
 */
@InterfaceAudience.Private
@NullMarked
package io.pinotsorted.it.node;

import org.apache.pinot.spi.annotations.InterfaceAudience;
import org.jspecify.annotations.NullMarked;
