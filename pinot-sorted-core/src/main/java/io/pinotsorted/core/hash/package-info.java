/** The hash kernel that joins, groups, set operations and windows share. */
@InterfaceAudience.Private
@NullMarked
package io.pinotsorted.core.hash;

import org.apache.pinot.spi.annotations.InterfaceAudience;
import org.jspecify.annotations.NullMarked;
