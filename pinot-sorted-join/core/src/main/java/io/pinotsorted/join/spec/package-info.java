/** What a join is asked to do, and the orders it needs and keeps. */
@InterfaceAudience.Private
@NullMarked
package io.pinotsorted.join.spec;

import org.apache.pinot.spi.annotations.InterfaceAudience;
import org.jspecify.annotations.NullMarked;
