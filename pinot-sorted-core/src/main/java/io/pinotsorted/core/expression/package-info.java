/** Functions of whole columns. */
@InterfaceAudience.Private
@NullMarked
package io.pinotsorted.core.expression;

import org.apache.pinot.spi.annotations.InterfaceAudience;
import org.jspecify.annotations.NullMarked;
