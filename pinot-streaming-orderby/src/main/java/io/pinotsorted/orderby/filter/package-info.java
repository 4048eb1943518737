/**
 * The documents that pass Pinot's filter, from either end of a segment. Internal: may change in any
 * release.
 */
@InterfaceAudience.Private
@NullMarked
package io.pinotsorted.orderby.filter;

import org.apache.pinot.spi.annotations.InterfaceAudience;
import org.jspecify.annotations.NullMarked;
