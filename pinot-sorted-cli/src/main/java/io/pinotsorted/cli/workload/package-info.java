/**
 * Runs a user's own queries with the switch off and on, and compares them. Internal: may change in
 * any release.
 */
@InterfaceAudience.Private
@NullMarked
package io.pinotsorted.cli.workload;

import org.apache.pinot.spi.annotations.InterfaceAudience;
import org.jspecify.annotations.NullMarked;
