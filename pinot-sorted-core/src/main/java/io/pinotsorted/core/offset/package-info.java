/** How a receiver and its senders find the rows before a deep page, by counting them. */
@InterfaceAudience.Private
@NullMarked
package io.pinotsorted.core.offset;

import org.apache.pinot.spi.annotations.InterfaceAudience;
import org.jspecify.annotations.NullMarked;
