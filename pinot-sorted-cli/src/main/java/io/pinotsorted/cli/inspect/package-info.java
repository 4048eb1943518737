/** Describes how a user's segments are sorted. Internal: may change in any release. */
@InterfaceAudience.Private
@NullMarked
package io.pinotsorted.cli.inspect;

import org.apache.pinot.spi.annotations.InterfaceAudience;
import org.jspecify.annotations.NullMarked;
