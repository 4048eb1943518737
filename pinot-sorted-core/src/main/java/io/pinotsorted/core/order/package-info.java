/** The order of single values, and their long prefixes. */
@InterfaceAudience.Private
@NullMarked
package io.pinotsorted.core.order;

import org.apache.pinot.spi.annotations.InterfaceAudience;
import org.jspecify.annotations.NullMarked;
