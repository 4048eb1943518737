package io.pinotsorted.join.spec;

import io.pinotsorted.core.order.SortKey;
import java.util.List;
import java.util.Set;

/**
 * An equi join by hash. It needs no order, and with no keys it tries every pair.
 *
 * @param nullSafeKeys the positions of the keys on which a null matches a null
 * @param build the side that is held in the hash table. The other, the probe side, streams past it
 */
public record HashSpec(
    JoinType type,
    List<SortKey> leftKeys,
    List<SortKey> rightKeys,
    Set<Integer> nullSafeKeys,
    Side build) {
  public Side probe() {
    return build.other();
  }

  public List<SortKey> keys(Side side) {
    return side == Side.LEFT ? leftKeys : rightKeys;
  }

  /**
   * Whether some build rows come out by themselves, once every probe row has passed. The output
   * then has no order, and no two workers may hold the same build row.
   */
  public boolean endsWithBuildRows() {
    return type.pads(build) || (type == JoinType.SEMI && build == Side.LEFT);
  }
}
