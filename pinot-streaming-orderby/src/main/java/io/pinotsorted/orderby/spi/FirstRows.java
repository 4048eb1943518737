package io.pinotsorted.orderby.spi;

import io.pinotsorted.core.order.SortKey;
import java.util.List;

/**
 * A row is of no use once {@code count} others of its partition precede it in the order {@code by}.
 * Columns are positions in the select list.
 */
public record FirstRows(List<Integer> partition, SortKey by, long count) {}
