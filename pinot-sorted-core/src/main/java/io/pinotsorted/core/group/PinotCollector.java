package io.pinotsorted.core.group;

import io.pinotsorted.core.vector.Vector;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.pinot.common.request.context.ExpressionContext;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.apache.pinot.core.common.BlockValSet;
import org.apache.pinot.core.query.aggregation.groupby.GroupByResultHolder;
import org.apache.pinot.core.query.aggregation.groupby.ObjectGroupByResultHolder;
import org.apache.pinot.segment.spi.AggregationFunctionType;

/** Collects through Pinot's own function. */
final class PinotCollector implements Collector {
  private final Aggregate aggregate;
  private final List<ExpressionContext> inputs;
  private final StateGrowth growth;
  private final Map<ExpressionContext, BlockValSet> blocks = new HashMap<>();
  private GroupByResultHolder holder;
  private long bytesPerRow;

  /** {@code sample} tells the types of the arguments. */
  PinotCollector(Aggregate aggregate, Arguments sample) {
    this.aggregate = aggregate;
    this.inputs = aggregate.function().getInputExpressions();
    this.holder = newHolder(aggregate);
    AggregationFunctionType type = aggregate.function().getType();
    this.growth =
        new StateGrowth(
            type,
            type == AggregationFunctionType.IDSET
                ? StateSizes.of(aggregate.function(), isWhole(sample.typeOf(inputs.get(0))))
                : aggregate.size());
  }

  @Override
  public void expect(Arguments arguments, int count) {
    long bytes = 0;
    blocks.clear();
    for (ExpressionContext input : inputs) {
      if (!blocks.containsKey(input)) {
        BlockValSet values = readOnce(arguments.block(input));
        blocks.put(input, values);
        bytes += growth.add(values, count, arguments.longestInDictionary(input));
      }
    }
    bytesPerRow = bytes / count;
  }

  @Override
  public long bytes(int numGroups) {
    return growth.bytes(numGroups);
  }

  @Override
  public long bytesPerGroup() {
    return growth.bytesPerGroup();
  }

  @Override
  public long bytesPerRow() {
    return bytesPerRow;
  }

  @Override
  public void add(int[] groups, int numGroups, Arguments arguments) {
    holder.ensureCapacity(numGroups);
    int[] rows = groups;
    if (blocks.size() == 1) {
      Map.Entry<ExpressionContext, BlockValSet> input = blocks.entrySet().iterator().next();
      DistinctIds fewer =
          DistinctIds.of(aggregate.function().getType(), groups, input.getValue()).orElse(null);
      if (fewer != null) {
        input.setValue(fewer.values());
        rows = fewer.groups();
      }
    }
    aggregate.function().aggregateGroupBySV(rows.length, rows, holder, blocks);
    blocks.clear();
  }

  @Override
  @SuppressWarnings("NullAway") // A holder's empty place is a null.
  public Vector take(int numGroups) {
    holder.ensureCapacity(numGroups);
    Vector partials = Vector.allocate(aggregate.partialType(), numGroups);
    for (int group = 0; group < numGroups; group++) {
      partials.set(
          group, aggregate.toPartial(aggregate.function().extractGroupByResult(holder, group)));
      // Each partial result takes the place of its state, so the table never doubles.
      if (holder instanceof ObjectGroupByResultHolder) {
        holder.setValueForKey(group, (Object) null);
      }
    }
    holder = newHolder(aggregate);
    growth.clear();
    return partials;
  }

  private static boolean isWhole(ColumnDataType type) {
    return switch (type.getStoredType()) {
      case INT, LONG, INT_ARRAY, LONG_ARRAY -> true;
      default -> false;
    };
  }

  /** Text is read to be measured and again by the function, and a transform would run for both. */
  private static BlockValSet readOnce(BlockValSet values) {
    if (values.getValueType().getStoredType().isFixedWidth()) {
      return values;
    }
    Map<Method, Object> answers = new HashMap<>();
    return (BlockValSet)
        Proxy.newProxyInstance(
            BlockValSet.class.getClassLoader(),
            new Class<?>[] {BlockValSet.class},
            (proxy, getter, none) -> {
              try {
                if (!answers.containsKey(getter)) {
                  answers.put(getter, getter.invoke(values, none));
                }
                return answers.get(getter);
              } catch (InvocationTargetException e) {
                throw e.getTargetException();
              }
            });
  }

  private static GroupByResultHolder newHolder(Aggregate aggregate) {
    return aggregate.function().createGroupByResultHolder(1, Integer.MAX_VALUE);
  }
}
