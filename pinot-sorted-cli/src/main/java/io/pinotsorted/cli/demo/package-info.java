/** The demonstration and its data. Internal: may change in any release. */
@InterfaceAudience.Private
@NullMarked
package io.pinotsorted.cli.demo;

import org.apache.pinot.spi.annotations.InterfaceAudience;
import org.jspecify.annotations.NullMarked;
