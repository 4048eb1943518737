/**
 * The hook by which other modules start with the plan maker. Internal: may change in any release.
 */
@InterfaceAudience.Private
@NullMarked
package io.pinotsorted.orderby.spi;

import org.apache.pinot.spi.annotations.InterfaceAudience;
import org.jspecify.annotations.NullMarked;
