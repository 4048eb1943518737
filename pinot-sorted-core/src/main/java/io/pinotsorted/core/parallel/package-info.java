/** Work that other threads may take on. */
@InterfaceAudience.Private
@NullMarked
package io.pinotsorted.core.parallel;

import org.apache.pinot.spi.annotations.InterfaceAudience;
import org.jspecify.annotations.NullMarked;
