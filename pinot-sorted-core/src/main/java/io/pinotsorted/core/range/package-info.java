/** Work on one range of keys at a time. */
@InterfaceAudience.Private
@NullMarked
package io.pinotsorted.core.range;

import org.apache.pinot.spi.annotations.InterfaceAudience;
import org.jspecify.annotations.NullMarked;
