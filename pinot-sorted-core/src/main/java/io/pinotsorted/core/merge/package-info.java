/** The k-way merge, of streams and of segments alike. */
@InterfaceAudience.Private
@NullMarked
package io.pinotsorted.core.merge;

import org.apache.pinot.spi.annotations.InterfaceAudience;
import org.jspecify.annotations.NullMarked;
