/** What servers and brokers tell each other through single-stage queries. */
@InterfaceAudience.Private
@NullMarked
package io.pinotsorted.core.protocol;

import org.apache.pinot.spi.annotations.InterfaceAudience;
import org.jspecify.annotations.NullMarked;
