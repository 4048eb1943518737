/**
 * Times the plugin against Pinot's own plan on a local cluster. Internal: may change in any
 * release.
 */
@InterfaceAudience.Private
@NullMarked
package io.pinotsorted.it.bench;

import org.apache.pinot.spi.annotations.InterfaceAudience;
import org.jspecify.annotations.NullMarked;
