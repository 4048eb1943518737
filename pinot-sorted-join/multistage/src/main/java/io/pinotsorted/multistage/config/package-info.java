/** The settings and errors of the multi-stage parts. Internal: may change in any release. */
@InterfaceAudience.Private
@NullMarked
package io.pinotsorted.multistage.config;

import org.apache.pinot.spi.annotations.InterfaceAudience;
import org.jspecify.annotations.NullMarked;
