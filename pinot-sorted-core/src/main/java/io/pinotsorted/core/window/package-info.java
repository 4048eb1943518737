/**
 * Window functions over rows that come in order, holding only what their frames need. A partition
 * gives each result as soon as no later row can change it.
 *
 * <p>Read by a partition key, a window has a few ranges of partitions open, or else one partition.
 * Read by its {@code ORDER BY}, it has all of them open. If those outgrow a quarter of the budget,
 * the remaining rows are sorted by partition. A frame that reaches the partition's end is always
 * read by partition.
 *
 * <p>A sliding aggregate never subtracts, as a large double that left the frame would leave its
 * rounding error behind.
 */
@InterfaceAudience.Private
@NullMarked
package io.pinotsorted.core.window;

import org.apache.pinot.spi.annotations.InterfaceAudience;
import org.jspecify.annotations.NullMarked;
