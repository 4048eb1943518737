/** Reads and paces Pinot's mailboxes. */
@InterfaceAudience.Private
@NullMarked
package io.pinotsorted.multistage.exchange;

import org.apache.pinot.spi.annotations.InterfaceAudience;
import org.jspecify.annotations.NullMarked;
