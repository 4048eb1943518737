/** Runs a planned statement. Internal: may change in any release. */
@InterfaceAudience.Private
@NullMarked
package io.pinotsorted.client.run;

import org.apache.pinot.spi.annotations.InterfaceAudience;
import org.jspecify.annotations.NullMarked;
