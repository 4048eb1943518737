/** The equi, interval and ASOF merge joins. */
@InterfaceAudience.Private
@NullMarked
package io.pinotsorted.join.algorithm;

import org.apache.pinot.spi.annotations.InterfaceAudience;
import org.jspecify.annotations.NullMarked;
