/**
 * The joins. They know no engine: the multi-stage operators and the reader both wire their
 * transports to them.
 *
 * <p>An equi join of ranged inputs is a {@code RangeJoin}, which holds a few ranges of each side.
 * Any other join of ordered inputs is a {@code MergeJoin}. That takes left rows in order, and holds
 * only the right rows that the current or a later left row can match. An unmatched row is padded as
 * soon as the other side has passed it, and an input is closed once it cannot affect the answer. A
 * bound moves a join on as a row would, and a join gives its left input's head as its own bound.
 *
 * <p>An ASOF join reads time in the direction that puts a left row's candidates before it, which is
 * descending for {@code <=} and {@code <}. So no row waits for one that may never come. Its right
 * side never seeks when it is read by time, as any row may be some key's nearest.
 *
 * <p>A {@code LookupJoin} reads one side into a table, and probes it with each batch of the other.
 * If the table does not fit, both sides become ranges of a hash, and the output is sorted again if
 * it was to have an order.
 *
 * <p>Keys match by {@code equals}, as in Pinot's hash join. So the decimals 1.0 and 1.00 do not
 * match, NaN matches NaN, and -0.0 does not match 0.0. Bounds on whole numbers are compared as sums
 * of 65 bits. Those on floating-point numbers are evaluated as written, because {@code a + 0.1 <=
 * b} and {@code a <= b - 0.1} round differently.
 */
@InterfaceAudience.Private
@NullMarked
package io.pinotsorted.join.algorithm;

import org.apache.pinot.spi.annotations.InterfaceAudience;
import org.jspecify.annotations.NullMarked;
