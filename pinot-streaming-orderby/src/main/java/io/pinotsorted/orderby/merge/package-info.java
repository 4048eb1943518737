/** The merge of a server's segments into blocks. Internal: may change in any release. */
@InterfaceAudience.Private
@NullMarked
package io.pinotsorted.orderby.merge;

import org.apache.pinot.spi.annotations.InterfaceAudience;
import org.jspecify.annotations.NullMarked;
