/** Query options and server keys. Internal: may change in any release. */
@InterfaceAudience.Private
@NullMarked
package io.pinotsorted.orderby.config;

import org.apache.pinot.spi.annotations.InterfaceAudience;
import org.jspecify.annotations.NullMarked;
