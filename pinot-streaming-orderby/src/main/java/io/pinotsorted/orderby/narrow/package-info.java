/** Finds, before a scan is planned, the documents that it can do without. */
@InterfaceAudience.Private
@NullMarked
package io.pinotsorted.orderby.narrow;

import org.apache.pinot.spi.annotations.InterfaceAudience;
import org.jspecify.annotations.NullMarked;
