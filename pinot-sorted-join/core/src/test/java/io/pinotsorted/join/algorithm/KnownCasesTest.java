package io.pinotsorted.join.algorithm;

import static org.testng.Assert.assertEquals;

import io.pinotsorted.core.error.SortedError;
import io.pinotsorted.core.exchange.Inbox;
import io.pinotsorted.core.exchange.Sender;
import io.pinotsorted.core.memory.Workspace;
import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.join.spec.JoinSpec;
import io.pinotsorted.join.spec.JoinType;
import io.pinotsorted.join.spec.Residual;
import io.pinotsorted.join.spec.RowLimit;
import io.pinotsorted.testkit.stream.Feed;
import io.pinotsorted.testkit.stream.Rows;
import io.pinotsorted.testkit.stream.ServerFixture;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.pinot.common.utils.DataSchema;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** Small inputs that have broken other merge joins, at each block size, from one sender and two. */
public class KnownCasesTest extends ServerFixture {
  private static final Residual LEFT_IS_LESS = row -> (int) row.get(1) < (int) row.get(3);

  private record Layout(int blockSize, int senders) {}

  @DataProvider
  Object[] layouts() {
    return Stream.of(1, 2, 10_000)
        .flatMap(size -> Stream.of(new Layout(size, 1), new Layout(size, 2)))
        .toArray();
  }

  @Test(dataProvider = "layouts")
  public void nullKeysMatchNothing(Layout layout) {
    String left = "7,0 null,0";
    String right = "-2147483648,0 7,0 null,0";
    check(layout, JoinType.INNER, Residual.NONE, left, right, "7,0,7,0");
    check(layout, JoinType.LEFT, Residual.NONE, left, right, "7,0,7,0 null,0,null,null");
  }

  @Test(dataProvider = "layouts")
  public void aRowWhoseMatchesAllFailTheResidualIsPadded(Layout layout) {
    check(layout, JoinType.LEFT, LEFT_IS_LESS, "4,10 5,10", "4,9 5,11", "4,10,null,null 5,10,5,11");
  }

  @Test(dataProvider = "layouts")
  public void matchStateDoesNotLeakAcrossBlocks(Layout layout) {
    String expected = "1,9,null,null 1,9,null,null 1,0,1,1 1,0,1,2";
    check(layout, JoinType.LEFT, LEFT_IS_LESS, "1,9 1,0 1,9", "1,1 1,2", expected);
  }

  @Test(dataProvider = "layouts")
  public void wideIntegersAreNotRounded(Layout layout) {
    long wide = 9007199254740993L;
    assertEquals(
        matches(layout, DataType.LONG, List.of(wide - 1, wide), List.of(wide)), List.of(wide));
  }

  @Test(dataProvider = "layouts")
  public void decimalsThatTieInOrderNeedNotBeEqual(Layout layout) {
    BigDecimal one = new BigDecimal("1.0");
    List<Object> both = List.of(new BigDecimal("1.00"), one);
    assertEquals(matches(layout, DataType.BIG_DECIMAL, both, List.of(one)), List.of(one));
  }

  @Test(dataProvider = "layouts")
  public void aCastThatChangesTheOrderNeedsASort(Layout layout) {
    List<Object> castInts = List.of("2", "10");
    List<Object> strings = List.of("10", "2");
    assertEquals(matches(layout, DataType.STRING, strings, strings), strings);
    assertFails(
        SortedError.SORTED_INPUT_OUT_OF_ORDER,
        () -> matches(new Layout(layout.blockSize(), 1), DataType.STRING, castInts, castInts));
  }

  @Test(dataProvider = "layouts")
  public void aHotKeyPassesTheRowLimitEachWayRound(Layout layout) {
    List<Object[]> hot = IntStream.range(0, 5000).mapToObj(i -> Rows.row(1, i)).toList();
    List<Object[]> one = Rows.parse("1,0");
    JoinSpec spec = Joins.equi(JoinType.INNER);
    Rows.assertSameRows(
        run(layout, spec, Residual.NONE, hot, one),
        hot.stream().map(row -> Rows.row(1, row[1], 1, 0)).toList());
    Rows.assertSameRows(
        run(layout, spec, Residual.NONE, one, hot),
        hot.stream().map(row -> Rows.row(1, 0, 1, row[1])).toList());
  }

  private void check(
      Layout layout, JoinType type, Residual residual, String left, String right, String expected) {
    Rows.assertSameRows(
        run(layout, Joins.equi(type), residual, Rows.parse(left), Rows.parse(right)),
        Rows.parse(expected));
  }

  private List<Object> matches(
      Layout layout, DataType type, List<Object> left, List<Object> right) {
    List<SortKey> key = List.of(new SortKey(0, type, true, true));
    return run(
            layout,
            JoinSpec.equi(JoinType.INNER, key, key),
            Residual.NONE,
            left.stream().map(value -> Rows.row(value, 0)).toList(),
            right.stream().map(value -> Rows.row(value, 0)).toList())
        .stream()
        .map(row -> row[0])
        .toList();
  }

  private List<Object[]> run(
      Layout layout, JoinSpec spec, Residual residual, List<Object[]> left, List<Object[]> right) {
    try (Workspace workspace =
        server.query("streamingSortedMailboxReceiveBlockSize", layout.blockSize())) {
      DataSchema schema = Rows.schema(List.of(spec.leftKeys().get(0).storedType(), DataType.INT));
      MergeJoin join =
          new MergeJoin(
              spec,
              deal(left, schema, spec, layout, workspace),
              deal(right, schema, spec, layout, workspace),
              residual,
              new RowLimit(2000, false),
              workspace);
      return Rows.drain(join, layout.blockSize());
    }
  }

  /** The rows as they come from other processes, and so with their order checked. */
  private static JoinInput deal(
      List<Object[]> rows, DataSchema schema, JoinSpec spec, Layout layout, Workspace workspace) {
    List<Sender> senders = new ArrayList<>();
    for (int sender = 0; sender < layout.senders(); sender++) {
      List<Object[]> share = new ArrayList<>();
      for (int i = sender; i < rows.size(); i += layout.senders()) {
        share.add(rows.get(i));
      }
      senders.add(Feed.of(share, layout.blockSize()).typed(schema).asSender("server " + sender));
    }
    return new JoinInput(
        schema, new Inbox(workspace).merge(senders, new KeyOrder(spec.leftOrder())));
  }
}
