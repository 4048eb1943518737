/** Reads SQL with Pinot's parser, and plans it. Internal: may change in any release. */
@InterfaceAudience.Private
@NullMarked
package io.pinotsorted.client.sql;

import org.apache.pinot.spi.annotations.InterfaceAudience;
import org.jspecify.annotations.NullMarked;
