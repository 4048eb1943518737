/** Describes tables and loads them into a cluster. Internal: may change in any release. */
@InterfaceAudience.Private
@NullMarked
package io.pinotsorted.it.table;

import org.apache.pinot.spi.annotations.InterfaceAudience;
import org.jspecify.annotations.NullMarked;
