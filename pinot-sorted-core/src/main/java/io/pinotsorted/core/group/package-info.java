/** Groups rows into partial results, and combines those that arrive in key order. */
@InterfaceAudience.Private
@NullMarked
package io.pinotsorted.core.group;

import org.apache.pinot.spi.annotations.InterfaceAudience;
import org.jspecify.annotations.NullMarked;
