/** The nodes of Pinot's that carry the plugin's steps from brokers to servers. */
@InterfaceAudience.Private
@NullMarked
package io.pinotsorted.multistage.protocol;

import org.apache.pinot.spi.annotations.InterfaceAudience;
import org.jspecify.annotations.NullMarked;
