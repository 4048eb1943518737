/** An export as a folder of files, which can be resumed. */
@InterfaceAudience.Private
@NullMarked
package io.pinotsorted.cli.parts;

import org.apache.pinot.spi.annotations.InterfaceAudience;
import org.jspecify.annotations.NullMarked;
