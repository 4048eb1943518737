/** Query options and server keys. */
@InterfaceAudience.Private
@NullMarked
package io.pinotsorted.core.config;

import org.apache.pinot.spi.annotations.InterfaceAudience;
import org.jspecify.annotations.NullMarked;
