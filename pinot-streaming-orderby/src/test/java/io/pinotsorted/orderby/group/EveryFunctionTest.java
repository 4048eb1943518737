package io.pinotsorted.orderby.group;

import static io.pinotsorted.testkit.table.TestTable.row;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;
import static org.testng.Assert.expectThrows;

import com.clearspring.analytics.stream.cardinality.HyperLogLog;
import io.pinotsorted.core.group.Aggregate;
import io.pinotsorted.core.metrics.SortedMeter;
import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.orderby.testing.TestBroker;
import io.pinotsorted.orderby.testing.TestServer;
import io.pinotsorted.testkit.Seeds;
import io.pinotsorted.testkit.table.TestTable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.datasketches.tuple.aninteger.IntegerSketch;
import org.apache.datasketches.tuple.aninteger.IntegerSummary;
import org.apache.pinot.core.common.ObjectSerDeUtils;
import org.apache.pinot.core.operator.blocks.results.BaseResultsBlock;
import org.apache.pinot.segment.local.utils.GeometrySerializer;
import org.apache.pinot.segment.local.utils.GeometryUtils;
import org.apache.pinot.segment.spi.AggregationFunctionType;
import org.apache.pinot.segment.spi.SegmentContext;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.locationtech.jts.geom.Coordinate;
import org.testng.annotations.AfterClass;
import org.testng.annotations.BeforeClass;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** Each aggregation function that Pinot registers, against Pinot's own plan. */
public class EveryFunctionTest {
  /** Any other takes the column {@code v}, or {@code many} if its name ends in MV. */
  private static final Map<String, String> ARGUMENTS =
      Map.ofEntries(
          Map.entry("M..STRING|FREQUENTSTRINGSSKETCH", "s"),
          Map.entry("ANYVALUE", "k"),
          Map.entry("MODE", "v, 'MIN'"),
          Map.entry(".*WITHTIME", "s, id, 'STRING'"),
          Map.entry("PERCENTILE.*MV", "many, 100"),
          Map.entry("PERCENTILE(?!.*MV).*", "v, 100"),
          Map.entry(".*TUPLESKETCH", "sketch"),
          Map.entry("HISTOGRAM", "v, 0, 50, 5"),
          Map.entry("COVAR.*", "v, id"),
          Map.entry("STUNION", "point"),
          Map.entry("BOOL.*", "flag"),
          Map.entry("FASTHLL", "hll"),
          Map.entry("ARRAYAGG", "v, 'INT'"),
          Map.entry("LISTAGG", "s, ','"),
          Map.entry("SUMARRAY.*", "many"),
          Map.entry("FUNNELCOUNT", "STEPS(v < 20, v > 10), CORRELATE_BY(s)"),
          Map.entry("FUNNEL(MAXSTEP|MATCHSTEP|COMPLETECOUNT)", "id, 500, 2, v < 20, v > 30"),
          Map.entry(
              "FUNNELSTEPDURATIONSTATS",
              "id, 500, 2, v < 20, v > 30, 'DURATIONFUNCTIONS=COUNT,MAX'"),
          Map.entry("FUNNELEVENTSFUNCTIONEVAL", "id, 500, 2, v < 20, v > 30, 1, s"));

  /** No query can name them, on a broker with Pinot's default rewriters. */
  private static final String INTERNAL = "PINOT(PARENT|CHILD)AGG.*|EXPRM..|TIMESERIESAGGREGATE";

  private static final String REFUSED_BY_PINOT = "DISTINCTCOUNTOFFHEAP|FOURTHMOMENT";

  private static final String LEFT_TO_PINOT = "SEGMENTPARTITIONEDDISTINCTCOUNT|FUNNELCOUNT";

  /** Their bytes or their sequence depend on the order of merging, in Pinot's own plan too. */
  private static final String UNORDERED = "ARRAYAGG|LISTAGG";

  private static final String ORDER_DEPENDENT_BYTES =
      "PERCENTILERAW.*|FREQUENT.*|DISTINCTCOUNTRAW(CPCSKETCH|HLLPLUS.*|THETASKETCH|INTEGERSUMTUPLESKETCH)|IDSET";

  private final TestBroker broker = new TestBroker(2);
  private TestTable table;

  @BeforeClass
  public void writeTable() {
    table =
        new TestTable(
            "t",
            "k INT, id LONG, v INT, s STRING, flag BOOLEAN, many INT[], sketch BYTES, point BYTES, hll STRING");
    Random random = Seeds.random(1);
    for (int segment = 0; segment < 4; segment++) {
      int first = segment;
      boolean sorted = segment < 3;
      table.sealed(
          600, i -> randomRow(random, sorted ? i / 100 : random.nextInt(7), 4L * i + first));
    }
    // Groups that are never merged, so that a partial result is read back and written again.
    table.sealed(4, i -> randomRow(random, i == 0 ? 7 : 8, 3000L + i));
  }

  @AfterClass
  public void closeTable() {
    table.close();
  }

  @DataProvider
  static Object[] functions() {
    return Stream.of(AggregationFunctionType.values())
        .map(Enum::name)
        .filter(name -> !name.matches(INTERNAL + "|" + REFUSED_BY_PINOT))
        .toArray();
  }

  @Test(dataProvider = "functions")
  public void givesWhatPinotsPlanGives(String function) {
    for (String nulls : List.of("", TestServer.NULLS)) {
      for (String direction : List.of("ASC", "DESC")) {
        String sql =
            "%sSELECT k, %s(%s) FROM t GROUP BY k ORDER BY k %s LIMIT 100"
                .formatted(nulls, function, argumentsOf(function), direction);
        long before = SortedMeter.SORTED_QUERIES_MERGED.count();
        // With such short reads, each group comes in many parts.
        List<String> ours = answer(TestServer.SORTED + TestServer.blockSize(2) + sql, function);
        assertEquals(
            SortedMeter.SORTED_QUERIES_MERGED.count() == before,
            function.matches(LEFT_TO_PINOT),
            sql);
        assertEquals(ours, answer(sql, function), sql);
        assertTrue(ours.size() >= 9, sql);
      }
    }
  }

  @DataProvider
  static Object[] streamedFunctions() {
    return Stream.of(functions()).filter(name -> !name.toString().matches(LEFT_TO_PINOT)).toArray();
  }

  @Test(dataProvider = "streamedFunctions")
  public void pinotsOwnGroupsReachARewrittenPlanAsMergedOnesDo(String function) {
    for (String nulls : List.of("", TestServer.NULLS)) {
      String sql =
          "%sSELECT k, %s(%s) FROM t WHERE id >= 0 AND v <> 7 GROUP BY k LIMIT 1000000"
              .formatted(nulls, function, argumentsOf(function));
      long before = SortedMeter.SORTED_QUERIES_DECLINED.count();
      List<String> pinots = finished("SET sortedExecution = 'AUTO'; " + sql, function);
      assertEquals(SortedMeter.SORTED_QUERIES_DECLINED.count(), before + 1, sql);
      assertEquals(pinots, finished(TestServer.SORTED + sql, function), sql);
      assertEquals(pinots.size(), 9, sql);
    }
  }

  @Test
  public void whatPinotRefusesIsRefusedInItsWords() {
    Map.of(
            "DISTINCTCOUNTOFFHEAP",
            "cannot be applied to group-by",
            "FOURTHMOMENT",
            "cannot be used as aggregation")
        .forEach(
            (function, words) -> {
              for (String mode : List.of("", TestServer.SORTED)) {
                String sql = mode + "SELECT k, %s(v) FROM t GROUP BY k".formatted(function);
                String failure =
                    expectThrows(AssertionError.class, () -> broker.respond(table, sql))
                        .getMessage();
                assertTrue(failure.contains(words), failure);
              }
            });
  }

  private static String argumentsOf(String function) {
    return ARGUMENTS.entrySet().stream()
        .filter(entry -> function.matches(entry.getKey()))
        .map(Map.Entry::getValue)
        .findAny()
        .orElse(function.endsWith("MV") ? "many" : "v");
  }

  /** Reads each segment five times, since AUTO streams the groups of a very small table. */
  private List<String> finished(String sql, String function) {
    List<SegmentContext> segments =
        IntStream.range(0, 5).boxed().flatMap(copy -> table.segments().stream()).toList();
    TestServer.Request request =
        new TestServer()
            .request(table.schema(), segments, sql)
            .askingForGroups(new SortKey(0, DataType.INT, false, false));
    Aggregate aggregate = new Aggregate(request.query().getAggregationFunctions()[0]);
    List<String> results = new ArrayList<>();
    for (BaseResultsBlock block : request.stream().blocks()) {
      for (Object[] row : block.getRows()) {
        Object result = aggregate.function().extractFinalResult(aggregate.toIntermediate(row[1]));
        results.add(
            row[0]
                + ":"
                + comparable(result instanceof Double ? result : String.valueOf(result), function));
      }
    }
    return results;
  }

  private List<String> answer(String sql, String function) {
    // Pinot's broker fails on a raw theta sketch that only one of its own servers has sent.
    return (function.equals("DISTINCTCOUNTRAWTHETASKETCH")
            ? new TestBroker(1).respond(table, "SET serverReturnFinalResult = true; " + sql)
            : broker.respond(table, sql))
        .getResultTable().getRows().stream()
            .map(row -> row[0] + ":" + comparable(row[1], function))
            .toList();
  }

  private static String comparable(Object value, String function) {
    if (value instanceof Double number) {
      return "%.9g".formatted(number);
    }
    String text = Arrays.deepToString(new Object[] {value});
    if (function.matches(UNORDERED)) {
      return Stream.of(text.split("[\\[\\], ]+")).sorted().toList().toString();
    }
    return function.matches(ORDER_DEPENDENT_BYTES)
        ? Sketches.describe(function, (String) value)
        : text;
  }

  private static Object[] randomRow(Random random, int key, long id) {
    int value = random.nextInt(50);
    IntegerSketch sketch = new IntegerSketch(8, IntegerSummary.Mode.Sum);
    sketch.update(value, 1 + value % 3);
    return row(
        key,
        id,
        value,
        "s" + random.nextInt(20),
        key > 1 && (key > 4 || random.nextBoolean()),
        row(value, random.nextInt(9)),
        sketch.compact().toByteArray(),
        GeometrySerializer.serialize(
            GeometryUtils.GEOMETRY_FACTORY.createPoint(new Coordinate(value % 4, 1))),
        legacyHll(value));
  }

  /** The text form that FASTHLL reads: each byte as a character, moved up by 129. */
  private static String legacyHll(int value) {
    HyperLogLog sketch = new HyperLogLog(8);
    sketch.offer(value);
    StringBuilder text = new StringBuilder();
    for (byte part : ObjectSerDeUtils.HYPER_LOG_LOG_SER_DE.serialize(sketch)) {
      text.append((char) (part + 129));
    }
    return text.toString();
  }
}
