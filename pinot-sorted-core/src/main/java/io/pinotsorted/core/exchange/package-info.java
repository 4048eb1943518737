/** Receives from several senders without deadlock. */
@InterfaceAudience.Private
@NullMarked
package io.pinotsorted.core.exchange;

import org.apache.pinot.spi.annotations.InterfaceAudience;
import org.jspecify.annotations.NullMarked;
