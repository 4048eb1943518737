package io.pinotsorted.core.group;

import io.pinotsorted.core.vector.Vector;
import java.util.HashMap;
import java.util.Map;
import org.apache.pinot.common.request.context.ExpressionContext;
import org.apache.pinot.core.common.BlockValSet;
import org.apache.pinot.core.query.aggregation.groupby.GroupByResultHolder;

/** Collects through Pinot's own function. */
final class PinotCollector implements Collector {
  private final Aggregate aggregate;
  private GroupByResultHolder holder;

  PinotCollector(Aggregate aggregate) {
    this.aggregate = aggregate;
    this.holder = newHolder(aggregate);
  }

  @Override
  public void add(int[] groups, int numGroups, Arguments arguments) {
    Map<ExpressionContext, BlockValSet> blocks = new HashMap<>();
    for (ExpressionContext input : aggregate.function().getInputExpressions()) {
      blocks.computeIfAbsent(input, arguments::block);
    }
    holder.ensureCapacity(numGroups);
    aggregate.function().aggregateGroupBySV(groups.length, groups, holder, blocks);
  }

  @Override
  public Vector take(int numGroups) {
    holder.ensureCapacity(numGroups);
    Vector partials = Vector.allocate(aggregate.partialType(), numGroups);
    for (int group = 0; group < numGroups; group++) {
      partials.set(
          group, aggregate.toPartial(aggregate.function().extractGroupByResult(holder, group)));
    }
    holder = newHolder(aggregate);
    return partials;
  }

  private static GroupByResultHolder newHolder(Aggregate aggregate) {
    return aggregate.function().createGroupByResultHolder(1, Integer.MAX_VALUE);
  }
}
