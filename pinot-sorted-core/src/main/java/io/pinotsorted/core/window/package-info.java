/** Window functions over rows that come in order, holding only what their frames need. */
@InterfaceAudience.Private
@NullMarked
package io.pinotsorted.core.window;

import org.apache.pinot.spi.annotations.InterfaceAudience;
import org.jspecify.annotations.NullMarked;
