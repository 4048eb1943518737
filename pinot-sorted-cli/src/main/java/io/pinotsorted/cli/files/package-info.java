/**
 * Finds and opens a user's segments without writing to them. Internal: may change in any release.
 */
@InterfaceAudience.Private
@NullMarked
package io.pinotsorted.cli.files;

import org.apache.pinot.spi.annotations.InterfaceAudience;
import org.jspecify.annotations.NullMarked;
