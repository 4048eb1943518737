/** The pinot-sorted command. Internal: may change in any release. */
@InterfaceAudience.Private
@NullMarked
package io.pinotsorted.cli;

import org.apache.pinot.spi.annotations.InterfaceAudience;
import org.jspecify.annotations.NullMarked;
