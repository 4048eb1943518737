/** Writes rows as text. Internal: may change in any release. */
@InterfaceAudience.Private
@NullMarked
package io.pinotsorted.cli.output;

import org.apache.pinot.spi.annotations.InterfaceAudience;
import org.jspecify.annotations.NullMarked;
