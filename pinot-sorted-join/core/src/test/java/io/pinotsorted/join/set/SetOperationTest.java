package io.pinotsorted.join.set;

import static io.pinotsorted.testkit.Seeds.oneOf;
import static io.pinotsorted.testkit.stream.Rows.row;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import io.pinotsorted.core.memory.Workspace;
import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.core.stream.OrderedStream;
import io.pinotsorted.join.set.SetOperation.Kind;
import io.pinotsorted.testkit.Seeds;
import io.pinotsorted.testkit.stream.AssertingStream;
import io.pinotsorted.testkit.stream.Feed;
import io.pinotsorted.testkit.stream.RandomColumn;
import io.pinotsorted.testkit.stream.Rows;
import io.pinotsorted.testkit.stream.ServerFixture;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.pinot.common.utils.DataSchema;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** Against plain lists of rows. */
public class SetOperationTest extends ServerFixture {
  @Test
  public void anyNumberOfInputsGiveWhatListsGive() {
    Seeds.forEach(2000, this::check);
  }

  @DataProvider
  static Object[][] smallAgainstLarge() {
    return new Object[][] {{Kind.INTERSECT, 0, 2}, {Kind.INTERSECT, 1, 2}, {Kind.EXCEPT, 0, 1}};
  }

  @Test(dataProvider = "smallAgainstLarge")
  public void aLargeInputSkipsToASmallOnesRows(Kind kind, int smallSide, long rows)
      throws Exception {
    List<SortKey> order = List.of(Rows.FIRST_INT);
    Feed large = Feed.generate(100_000, 100, i -> row(i)).in(order);
    List<OrderedStream> inputs = new ArrayList<>(List.of(large));
    inputs.add(smallSide, Feed.of(Rows.parse("-1 50000 99000"), 1).in(order));
    try (Workspace workspace = server.query()) {
      long count =
          AssertingStream.passingSkipsOn(
              () ->
                  Rows.count(new SetOperation(kind, false, order).apply(inputs, false, workspace)));
      assertEquals(count, rows);
      assertTrue(large.rowsRead() <= 500, large.rowsRead() + " rows were read");
    }
  }

  private void check(Random random) {
    List<RandomColumn> columns =
        Stream.generate(() -> RandomColumn.any(random)).limit(1 + random.nextInt(3)).toList();
    List<SortKey> order = new ArrayList<>();
    columns.forEach(
        column ->
            order.add(
                new SortKey(
                    order.size(), column.type(), random.nextBoolean(), random.nextBoolean())));
    Collections.shuffle(order, random);
    SetOperation operation =
        new SetOperation(oneOf(random, Kind.values()), random.nextBoolean(), order);
    DataSchema schema = Rows.schema(columns.stream().map(RandomColumn::type).toList());
    List<Object[]> pool =
        Stream.generate(() -> columns.stream().map(it -> it.next(random)).toArray())
            .limit(oneOf(random, 3, 40, 300))
            .toList();

    List<OrderedStream> inputs = new ArrayList<>();
    List<List<Object>> expected = new ArrayList<>();
    for (int input = 2 + random.nextInt(3); input > 0; input--) {
      List<Object[]> rows =
          Stream.generate(() -> Seeds.pick(random, pool))
              .limit(oneOf(random, 0, 4, 90, 400))
              .toList();
      List<List<Object>> others = new ArrayList<>(rows.stream().map(Arrays::asList).toList());
      if (inputs.isEmpty() || operation.kind() == Kind.UNION) {
        expected.addAll(others);
        expected = operation.all() ? expected : new ArrayList<>(new LinkedHashSet<>(expected));
      } else {
        expected.removeIf(row -> others.remove(row) == (operation.kind() == Kind.EXCEPT));
      }
      List<SortKey> sorted = order.subList(0, random.nextInt(order.size() + 1));
      inputs.add(
          Feed.of(Rows.sorted(rows, sorted), random)
              .typed(schema)
              .in(sorted)
              .perhapsInRanges(random));
    }

    List<Object[]> rows = expected.stream().map(List::toArray).toList();
    try (Workspace workspace =
        server.query(
            "sortedMemoryBytes",
            oneOf(random, 0, 64 << 20),
            "streamingSortedMailboxReceiveBlockSize",
            oneOf(random, 1, 7, 10_000))) {
      KeyOrder wanted = new KeyOrder(order, random.nextBoolean());
      OrderedStream result = operation.apply(inputs, wanted.isRanged(), workspace);
      assertEquals(result.order(), wanted);
      if (random.nextInt(3) == 0) {
        Rows.assertSkipsSafely(result, rows, random);
      } else {
        Rows.assertSameRows(Rows.drain(result, Integer.MAX_VALUE), rows);
      }
    }
  }
}
