/**
 * Seeded tables, cached as Pinot segments and as DuckDB files. Internal: may change in any release.
 */
@InterfaceAudience.Private
@NullMarked
package io.pinotsorted.bench.data;

import org.apache.pinot.spi.annotations.InterfaceAudience;
import org.jspecify.annotations.NullMarked;
