/**
 * The decision to merge, and the plans that follow from it. Internal: may change in any release.
 */
@InterfaceAudience.Private
@NullMarked
package io.pinotsorted.orderby.plan;

import org.apache.pinot.spi.annotations.InterfaceAudience;
import org.jspecify.annotations.NullMarked;
