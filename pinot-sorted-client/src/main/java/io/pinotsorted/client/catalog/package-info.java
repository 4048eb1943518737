/** Where tables are, and what they hold. Internal: may change in any release. */
@InterfaceAudience.Private
@NullMarked
package io.pinotsorted.client.catalog;

import org.apache.pinot.spi.annotations.InterfaceAudience;
import org.jspecify.annotations.NullMarked;
