package io.pinotsorted.core.group;

import static io.pinotsorted.testkit.Seeds.oneOf;
import static org.testng.Assert.assertEquals;

import io.pinotsorted.core.memory.Workspace;
import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.core.sort.Demand;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.core.stream.OrderedStream;
import io.pinotsorted.testkit.Seeds;
import io.pinotsorted.testkit.stream.Feed;
import io.pinotsorted.testkit.stream.RandomColumn;
import io.pinotsorted.testkit.stream.Rows;
import io.pinotsorted.testkit.stream.ServerFixture;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.DoubleSummaryStatistics;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.pinot.common.request.context.FunctionContext;
import org.apache.pinot.common.utils.DataSchema;
import org.apache.pinot.core.query.aggregation.function.AggregationFunctionFactory;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.testng.annotations.Test;

/** Groups of ranged rows, through both steps, against a map of lists. */
public class RandomRangeGroupsTest extends ServerFixture {
  @Test
  public void groupsAreThoseOfAMap() {
    Seeds.forEach(1500, this::check);
  }

  private void check(Random random) {
    List<RandomColumn> keys =
        Stream.generate(() -> RandomColumn.any(random)).limit(1 + random.nextInt(2)).toList();
    int value = keys.size();
    List<DataType> types = new ArrayList<>(keys.stream().map(RandomColumn::type).toList());
    types.add(DataType.INT);
    RandomColumn values = new RandomColumn(DataType.INT, 50, oneOf(random, 0d, 0.5), 0);
    List<Object[]> rows =
        Stream.generate(
                () ->
                    Stream.concat(keys.stream(), Stream.of(values))
                        .map(column -> column.next(random))
                        .toArray())
            .limit(oneOf(random, 0, 3, 60, 900))
            .toList();
    KeyOrder order =
        new KeyOrder(
            IntStream.range(0, value)
                .mapToObj(
                    i -> new SortKey(i, types.get(i), random.nextBoolean(), random.nextBoolean()))
                .toList(),
            random.nextBoolean());
    // The last is not a fold, so its groups are sorted first.
    List<String> calls =
        List.of("COUNT", "SUM", "MIN", "MAX", "DISTINCTCOUNT").subList(0, random.nextInt(6));
    List<Aggregate> aggregates = calls.stream().map(call -> aggregate(call, value)).toList();
    DataSchema schema = Rows.schema(types);
    GroupSource source =
        new ColumnSource(
            schema,
            IntStream.range(0, value).boxed().toList(),
            Collections.nCopies(calls.size(), -1));
    List<SortKey> given = order.keys().subList(0, 1 + random.nextInt(value));
    Feed feed =
        Feed.of(Rows.sorted(rows, given), random)
            .typed(schema)
            .in(given)
            .inRanges(oneOf(random, 1, 9, 150), random);
    int blockSize = oneOf(random, 1, 7, 10_000);

    try (Workspace workspace =
        server.query(
            "sortedMemoryBytes",
            oneOf(random, 0, 64 << 20),
            "streamingSortedMailboxReceiveBlockSize",
            blockSize)) {
      OrderedStream partials =
          PartialGroups.of(
              feed,
              source,
              new Grouping(order.ranged(), aggregates, oneOf(random, 2, 100_000)),
              Demand.allRows(blockSize),
              workspace);
      OrderedStream groups = WholeGroups.of(partials, order, aggregates, true, workspace);

      assertEquals(groups.order(), order);
      if (random.nextInt(4) == 0) {
        Rows.assertSkipsSafely(groups, expected(rows, value, calls.size()), random);
      } else {
        Rows.assertSameRows(
            Rows.drain(groups, Integer.MAX_VALUE), expected(rows, value, calls.size()));
      }
    }
  }

  private static Aggregate aggregate(String name, int column) {
    FunctionContext call =
        new FunctionContext(
            FunctionContext.Type.AGGREGATION, name, List.of(ColumnSource.argument(column)));
    return new Aggregate(AggregationFunctionFactory.getAggregationFunction(call, true));
  }

  private static List<Object[]> expected(List<Object[]> rows, int numKeys, int numCalls) {
    Map<List<Object>, List<Integer>> groups = new HashMap<>();
    for (Object[] row : rows) {
      groups
          .computeIfAbsent(Arrays.asList(row).subList(0, numKeys), key -> new ArrayList<>())
          .add((Integer) row[numKeys]);
    }
    List<Object[]> results = new ArrayList<>();
    groups.forEach(
        (key, values) -> {
          values.removeIf(Objects::isNull);
          DoubleSummaryStatistics all = values.stream().mapToDouble(it -> it).summaryStatistics();
          Stream<Object> ofValues =
              Stream.of(all.getSum(), all.getMin(), all.getMax())
                  .map(it -> values.isEmpty() ? null : it);
          results.add(
              Stream.of(
                      key.stream(),
                      Stream.of(all.getCount()),
                      ofValues,
                      Stream.of(Set.copyOf(values).size()))
                  .flatMap(part -> part)
                  .limit(numKeys + numCalls)
                  .toArray());
        });
    return results;
  }
}
