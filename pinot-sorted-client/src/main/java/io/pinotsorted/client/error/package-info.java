/** The client's errors. Internal: may change in any release. */
@InterfaceAudience.Private
@NullMarked
package io.pinotsorted.client.error;

import org.apache.pinot.spi.annotations.InterfaceAudience;
import org.jspecify.annotations.NullMarked;
