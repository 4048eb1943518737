package io.pinotsorted.core.group;

import io.pinotsorted.core.stream.KeyOrder;
import java.util.List;

/**
 * A batch of groups has the keys, and then a column for each aggregate.
 *
 * @param order names every key once
 * @param maxGroups a hash table with this many is emptied, into a sort that may spill
 */
public record Grouping(KeyOrder order, List<Aggregate> aggregates, int maxGroups) {
  int numKeys() {
    return order.size();
  }
}
