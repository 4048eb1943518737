/** The broker's rewrite of a multi-stage plan. Internal: may change in any release. */
@InterfaceAudience.Private
@NullMarked
package io.pinotsorted.multistage.plan;

import org.apache.pinot.spi.annotations.InterfaceAudience;
import org.jspecify.annotations.NullMarked;
