/** Chooses a join's interval and orders, for the reader and the multi-stage engine alike. */
@InterfaceAudience.Private
@NullMarked
package io.pinotsorted.join.plan;

import org.apache.pinot.spi.annotations.InterfaceAudience;
import org.jspecify.annotations.NullMarked;
