package io.pinotsorted.core.window;

import static io.pinotsorted.testkit.Seeds.oneOf;
import static org.testng.Assert.assertEquals;

import io.pinotsorted.core.memory.Workspace;
import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.core.stream.OrderedStream;
import io.pinotsorted.core.window.WindowCall.Kind;
import io.pinotsorted.testkit.Seeds;
import io.pinotsorted.testkit.stream.Feed;
import io.pinotsorted.testkit.stream.RandomColumn;
import io.pinotsorted.testkit.stream.Rows;
import io.pinotsorted.testkit.stream.ServerFixture;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.pinot.common.utils.DataSchema;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.testng.annotations.Test;

/** Every function and frame, in every reading, at any batch size and budget. */
public class RandomWindowTest extends ServerFixture {
  private static final int ID = 3;
  private static final int NUMBER = 4;
  private static final int TEXT = 5;
  private static final int FLAG = 6;

  private record Case(
      List<Object[]> rows, DataSchema schema, WindowSpec written, WindowSpec path) {}

  @Test
  public void resultsAreThoseOfTheDefinitions() {
    Set<String> kinds = new HashSet<>();
    Seeds.forEach(
        4000,
        random -> {
          Case test = randomCase(random);
          List<Object[]> expected = NaiveWindow.apply(test.rows(), test.written());
          try (Workspace workspace = workspace(random)) {
            KeyOrder wanted = new KeyOrder(test.path().outputOrder(), random.nextBoolean());
            OrderedStream window =
                Windows.over(feed(test, random), test.path(), wanted.isRanged(), workspace);
            assertEquals(window.order(), wanted);
            if (random.nextInt(4) == 0) {
              Rows.assertSkipsSafely(window, expected, random);
            } else {
              Rows.assertSameRows(Rows.drain(window, Integer.MAX_VALUE), expected);
            }
            kinds.add(test.path().interleaved() + " " + (workspace.bytesSpilled() > 0));
          }
        });
    assertEquals(kinds.size(), 4, "Both readings should have run in memory and on disk");
  }

  @Test
  public void droppingRowsPastARankKeepsTheOthers() {
    Seeds.forEach(
        1500,
        random -> {
          Case test = randomCase(random);
          for (int call = 0; call < test.path().calls().size(); call++) {
            WindowSpec rank = test.path().only(call);
            if (rank.calls().get(0).isRank()) {
              int last = oneOf(random, 0, 1, 2, 30);
              List<Object[]> expected =
                  NaiveWindow.apply(test.rows(), rank).stream()
                      .filter(row -> (Long) row[rank.inputWidth()] <= last)
                      .map(row -> Arrays.copyOf(row, rank.inputWidth()))
                      .toList();
              try (Workspace workspace = workspace(random)) {
                OrderedStream kept =
                    Windows.upToRank(
                        feed(test, random), rank, last, random.nextBoolean(), workspace);
                Rows.assertSameRows(Rows.drain(kept, Integer.MAX_VALUE), expected);
                if (last == 1) {
                  Rows.assertSameRows(
                      Rows.drain(
                          Windows.firstRank(
                              feed(test, random), rank, random.nextBoolean(), workspace),
                          Integer.MAX_VALUE),
                      expected.stream().map(row -> ArrayUtils.add(row, 1L)).toList());
                }
              }
            }
          }
        });
  }

  private Workspace workspace(Random random) {
    return server.query(
        "sortedMemoryBytes",
        oneOf(random, 0, 3000, 40_000, 64 << 20),
        "streamingSortedMailboxReceiveBlockSize",
        oneOf(random, 1, 2, 50, 10_000));
  }

  /** In as much of the working order as chance has it. */
  private static Feed feed(Case test, Random random) {
    List<SortKey> working = test.path().workingOrder();
    List<SortKey> order = working.subList(0, random.nextInt(working.size() + 1));
    return Feed.of(Rows.sorted(test.rows(), order), random)
        .typed(test.schema())
        .in(order)
        .perhapsInRanges(random);
  }

  private static Case randomCase(Random random) {
    List<RandomColumn> keys =
        List.of(
            RandomColumn.of(
                random,
                oneOf(random, DataType.INT, DataType.LONG, DataType.DOUBLE, DataType.STRING)),
            new RandomColumn(DataType.INT, 2, 0.1, 0),
            RandomColumn.any(random));
    double nulls = oneOf(random, 0.0, 0.3, 0.9);
    List<Object[]> rows = new ArrayList<>();
    for (int id = oneOf(random, 0, 1, 5, 60, 250); id > 0; id--) {
      Stream<Object> values =
          Stream.<Object>of(
                  random.nextInt(-50, 50), "text " + random.nextInt(50), random.nextInt(2))
              .map(value -> random.nextDouble() < nulls ? null : value);
      Stream<Object> first =
          Stream.concat(keys.stream().map(key -> key.next(random)), Stream.of(id));
      rows.add(Stream.concat(first, values).toArray());
    }
    Collections.shuffle(rows, random);
    List<DataType> types = new ArrayList<>(keys.stream().map(RandomColumn::type).toList());
    types.addAll(List.of(DataType.INT, DataType.INT, DataType.STRING, DataType.INT));
    IntFunction<SortKey> keyOn =
        column ->
            new SortKey(column, types.get(column), random.nextBoolean(), random.nextBoolean());

    // Where rows tie, only the functions of whole peer groups have one right answer.
    boolean unique = random.nextBoolean();
    List<Integer> order =
        unique
            ? oneOf(random, List.of(ID), List.of(2, ID))
            : oneOf(random, List.of(), List.of(2), List.of(2, 1));
    WindowSpec written =
        new WindowSpec(
            types.size(),
            IntStream.range(0, random.nextInt(3)).mapToObj(keyOn).toList(),
            order.stream().map(keyOn::apply).toList(),
            Stream.generate(() -> randomCall(random, unique)).limit(1 + random.nextInt(3)).toList(),
            false,
            List.of(),
            oneOf(random, 0, 5, 1 << 20, 1 << 20));
    List<WindowSpec> accessPaths = new ArrayList<>(written.accessPaths(List.of()));
    for (SortKey key : written.workingOrder()) {
      accessPaths.addAll(written.accessPaths(List.of(key)));
      accessPaths.addAll(
          written.accessPaths(KeyOrder.withoutRepeats(List.of(key.reversed(), keyOn.apply(ID)))));
    }
    return new Case(rows, Rows.schema(types), written, Seeds.pick(random, accessPaths));
  }

  private static WindowCall randomCall(Random random, boolean unique) {
    Kind kind =
        unique
            ? oneOf(random, Kind.values())
            : oneOf(
                random, Kind.RANK, Kind.DENSE_RANK, Kind.COUNT, Kind.SUM, Kind.MIN, Kind.BOOL_OR);
    boolean ofPeers = !unique || random.nextInt(4) == 0;
    long first = ofPeers ? 0 : random.nextInt(-6, 4);
    long last = ofPeers ? 0 : first + oneOf(random, 0, 0, 1, 4, 20);
    Frame frame =
        new Frame(
            ofPeers,
            random.nextInt(4) == 0 ? -Frame.UNBOUNDED : first,
            random.nextInt(6) == 0 ? Frame.UNBOUNDED : last);
    return switch (kind) {
      case ROW_NUMBER, RANK, DENSE_RANK -> WindowCall.rank(kind);
      case NTILE -> WindowCall.tiles(oneOf(random, 1, 3, 100), ColumnDataType.LONG);
      case COUNT ->
          new WindowCall(kind, oneOf(random, -1, TEXT), 1, frame, ColumnDataType.LONG, null);
      case SUM ->
          new WindowCall(kind, oneOf(random, -1, NUMBER), 7, frame, ColumnDataType.LONG, null);
      case AVG -> new WindowCall(kind, NUMBER, null, frame, ColumnDataType.DOUBLE, null);
      case BOOL_AND, BOOL_OR -> new WindowCall(kind, FLAG, null, frame, ColumnDataType.INT, null);
      default ->
          random.nextBoolean()
              ? new WindowCall(
                  kind, NUMBER, null, frame, ColumnDataType.INT, oneOf(random, null, 99))
              : new WindowCall(kind, TEXT, null, frame, ColumnDataType.STRING, null);
    };
  }
}
