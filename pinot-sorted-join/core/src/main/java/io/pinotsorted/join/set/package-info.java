/** UNION, INTERSECT and EXCEPT of ordered streams. */
@InterfaceAudience.Private
@NullMarked
package io.pinotsorted.join.set;

import org.apache.pinot.spi.annotations.InterfaceAudience;
import org.jspecify.annotations.NullMarked;
