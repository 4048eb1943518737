package io.pinotsorted.orderby.soak;

import static io.pinotsorted.testkit.Seeds.oneOf;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import io.pinotsorted.core.group.GroupRequest;
import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.BatchRows;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.core.stream.OrderedStream;
import io.pinotsorted.orderby.testing.Answer;
import io.pinotsorted.orderby.testing.TestServer;
import io.pinotsorted.testkit.Seeds;
import io.pinotsorted.testkit.oracle.Answers;
import io.pinotsorted.testkit.oracle.Oracle;
import io.pinotsorted.testkit.stream.Rows;
import io.pinotsorted.testkit.table.TestTable;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Random;
import org.apache.pinot.common.request.context.OrderByExpressionContext;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.apache.pinot.core.operator.blocks.results.BaseResultsBlock;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.testng.annotations.Test;

/** Ranged scans of sorted, unsorted, consuming and upsert segments, against H2. */
public class RandomRangesTest {
  private static final int TABLES = 30;
  private static final int QUERIES_PER_TABLE = 25;

  private final TestServer server = new TestServer();
  private int notSorted;

  @Test
  public void rowsAndGroupsKeepTheirBoundsAndAgreeWithH2() {
    Seeds.forEach(TABLES, this::checkTable);
    assertTrue(notSorted > TABLES, "Only " + notSorted + " scans left their rows unmerged");
  }

  private void checkTable(Random random) throws SQLException {
    SelectionTable table =
        new SelectionTable(
            random,
            random.nextInt(10) == 0 ? SelectionTable.Size.LARGE : SelectionTable.Size.SMALL);
    try (TestTable segments = table.table();
        Oracle oracle = new Oracle(DataType::getStoredType)) {
      oracle.load("with_nulls", segments.fields(), table.visibleRows());
      oracle.load("with_placeholders", segments.fields(), table.withPlaceholders());
      for (int i = 0; i < QUERIES_PER_TABLE; i++) {
        checkRows(random, table, oracle);
        checkGroups(random, table, oracle);
      }
    }
  }

  private void checkRows(Random random, SelectionTable table, Oracle oracle) throws SQLException {
    RandomSelection selection = new RandomSelection(random, table, true);
    String sql = options(random) + selection.pinot();
    TestServer.Request request = server.request(table.table(), sql).askingForRanges();
    List<OrderByExpressionContext> orderBy = request.query().getOrderByExpressions();
    List<SortKey> order =
        GroupRequest.leadingKeys(
            orderBy, orderBy.stream().map(OrderByExpressionContext::getExpression).toList());

    compare(
        request.stream(),
        order,
        oracle,
        selection.withTies(selection.nullHandling() ? "with_nulls" : "with_placeholders"),
        sql);
  }

  private void checkGroups(Random random, SelectionTable table, Oracle oracle) throws SQLException {
    RandomTerms terms = new RandomTerms(random, table, true);
    List<Integer> columns = oneOf(random, List.of(0), List.of(0), List.of(0, 1), List.of(1, 0));
    Sql keys = Sql.list(columns.stream().map(terms::name).toList());
    Sql filter = random.nextBoolean() ? Sql.same("") : Sql.format(" WHERE %s", terms.condition(1));
    Sql groups =
        Sql.format("SELECT %s, COUNT(*) FROM with_nulls%s GROUP BY %s", keys, filter, keys);
    SortKey[] order = new SortKey[columns.size()];
    Arrays.setAll(
        order, i -> new SortKey(i, DataType.UNKNOWN, random.nextBoolean(), random.nextBoolean()));
    String sql = TestServer.NULLS + options(random) + groups.pinot();

    compare(
        server.request(table.table(), sql).askingForRanges(order).stream(),
        List.of(order),
        oracle,
        groups,
        sql);
  }

  private void compare(Answer answer, List<SortKey> untyped, Oracle oracle, Sql h2, String sql)
      throws SQLException {
    assertTrue(answer.errors().isEmpty(), sql + answer.errors());
    List<List<Object>> expected = oracle.query(h2.h2(), h2.parameters().toArray());
    if (answer.blocks().isEmpty()) {
      assertEquals(expected, List.of(), sql);
      return;
    }
    ColumnDataType[] types = answer.schema().getStoredColumnDataTypes();
    List<SortKey> keys =
        untyped.stream()
            .map(key -> key.at(key.column(), types[key.column()].toDataType()))
            .toList();
    Iterator<BaseResultsBlock> blocks = answer.blocks().iterator();
    OrderedStream sent =
        new OrderedStream() {
          @Override
          public KeyOrder order() {
            return new KeyOrder(keys, true);
          }

          @Override
          public Batch next() {
            return blocks.hasNext() ? BatchRows.toBatch(blocks.next().getRows(), types) : null;
          }

          @Override
          public void close() {}
        };

    List<Object[]> rows = Rows.drain(sent, Integer.MAX_VALUE);

    Answers.assertSameInAnyOrder(Answers.of(rows), expected, sql);
    notSorted += rows.equals(Rows.sorted(rows, keys)) ? 0 : 1;
  }

  private static String options(Random random) {
    return TestServer.SORTED
        + TestServer.blockSize(oneOf(random, 1, 7, 257, 10_000, 10_000))
        + oneOf(random, "", "", "SET sortedMemoryBytes = 0; ", "SET sortedMemoryBytes = '300K'; ")
        + "SET maxExecutionThreads = %d; ".formatted(1 + random.nextInt(3));
  }
}
