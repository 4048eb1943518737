package io.pinotsorted.core.group;

import static io.pinotsorted.testkit.stream.Rows.row;
import static org.testng.Assert.assertTrue;

import com.tdunning.math.stats.TDigest;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.vector.Vector;
import io.pinotsorted.testkit.stream.Feed;
import io.pinotsorted.testkit.stream.Rows;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.datasketches.tuple.aninteger.IntegerSketch;
import org.apache.datasketches.tuple.aninteger.IntegerSummary;
import org.apache.pinot.common.request.context.RequestContextUtils;
import org.apache.pinot.common.utils.DataSchema;
import org.apache.pinot.core.common.ObjectSerDeUtils;
import org.apache.pinot.core.query.aggregation.function.AggregationFunctionFactory;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.apache.pinot.spi.utils.ByteArray;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** What is counted for Pinot's states before they are made, against what they then take. */
public class StateSizeTest {
  private static final int GROUPS = 8;

  /** For what the groups of a function share, such as its holder. */
  private static final int SLACK = 512;

  private static final DataSchema SCHEMA =
      Rows.schema(
          List.of(DataType.INT, DataType.LONG, DataType.STRING, DataType.BYTES, DataType.BYTES));

  /** The columns are an INT, a LONG, a text, a stored t-digest and a stored tuple sketch. */
  @DataProvider
  static Object[] calls() {
    return new Object[] {
      "AVG($0)",
      "VARPOP($0)",
      "KURTOSIS($0)",
      "SUMPRECISION($1)",
      "MODE($0)",
      "MODE($1)",
      "MAXSTRING($2)",
      "LASTWITHTIME($2, $1, 'STRING')",
      "ANYVALUE($2)",
      "DISTINCTCOUNT($0)",
      "DISTINCTCOUNT($1)",
      "DISTINCTCOUNT($2)",
      "DISTINCTCOUNT($4)",
      "DISTINCTCOUNTBITMAP($0)",
      "DISTINCTCOUNTHLL($0)",
      "DISTINCTCOUNTRAWHLL($2, 16)",
      "DISTINCTCOUNTHLLPLUS($0)",
      "DISTINCTCOUNTRAWHLLPLUS($0, 12, 25)",
      "DISTINCTCOUNTULL($0, 16)",
      "DISTINCTCOUNTSMARTHLL($2)",
      "DISTINCTCOUNTSMARTHLLPLUS($0)",
      "DISTINCTCOUNTSMARTULL($1)",
      "DISTINCTCOUNTTHETASKETCH($0)",
      "DISTINCTCOUNTTHETASKETCH($0, 'nominalEntries=67108864')",
      "DISTINCTCOUNTCPCSKETCH($0)",
      "DISTINCTCOUNTCPCSKETCH($0, 26)",
      "DISTINCTCOUNTTUPLESKETCH($4)",
      "PERCENTILE($0, 50)",
      "PERCENTILEEST($1, 50)",
      "PERCENTILEKLL($0, 50)",
      "PERCENTILEKLL($0, 50, 65535)",
      "PERCENTILETDIGEST($0, 50)",
      "PERCENTILERAWTDIGEST($0, 50, 1000)",
      "PERCENTILETDIGEST($3, 50)",
      "PERCENTILESMARTTDIGEST($0, 50)",
      "IDSET($0)",
      "IDSET($1)",
      "IDSET($2, 'expectedInsertions=50000')",
      "HISTOGRAM($0, 0, 50, 5000)",
      "FREQUENTLONGSSKETCH($1, 4096)",
      "FREQUENTSTRINGSSKETCH($2, 4096)",
      "ARRAYAGG($1, 'LONG')",
      "ARRAYAGG($2, 'STRING', true)",
      "LISTAGG($2, ',')"
    };
  }

  @Test(dataProvider = "calls")
  public void noStateIsLargerThanWhatWasCounted(String call) throws IllegalAccessException {
    Aggregate aggregate =
        new Aggregate(
            AggregationFunctionFactory.getAggregationFunction(
                RequestContextUtils.getExpression(call.replaceAll("\\$\\d", "\"$0\""))
                    .getFunction(),
                false));
    for (int each : new int[] {1, 70, 600}) {
      int count = GROUPS * each;
      Arguments arguments =
          new ColumnSource(SCHEMA, List.of(), List.of(-1)).arguments(rows(count), 0);
      Collector collector = aggregate.newCollector(arguments);
      HeapWalk before = new HeapWalk();
      long empty = before.add(collector);
      collector.expect(arguments, count);
      long counted = collector.bytes(GROUPS);
      collector.add(
          IntStream.range(0, count).map(row -> row % GROUPS).toArray(), GROUPS, arguments);
      assertWithin(new HeapWalk().add(collector) - empty, counted, each + " rows a group");

      Vector partials = collector.take(GROUPS);
      assertWithin(new HeapWalk().add(partials), counted, "serialised, of " + each);
      Object partial = partials.get(0);
      assertWithin(
          before.add(aggregate.toIntermediate(partial)),
          aggregate.stateBytes(partial),
          "read back, of " + each);
    }
  }

  private static void assertWithin(long taken, long counted, String what) {
    assertTrue(taken <= counted + SLACK, "%s: took %d, counted %d".formatted(what, taken, counted));
  }

  /** The values are all different, and scattered so that bitmaps are at their largest. */
  private static Batch rows(int count) {
    TDigest digest = TDigest.createMergingDigest(500);
    digest.add(1);
    ByteArray stored = new ByteArray(ObjectSerDeUtils.TDIGEST_SER_DE.serialize(digest));
    return Feed.generate(
            count,
            count,
            i -> {
              IntegerSketch tuple = new IntegerSketch(8, IntegerSummary.Mode.Sum);
              tuple.update(i, 1);
              return row(
                  i * 400_009,
                  i * 0x9E3779B97F4A7L,
                  "t" + i,
                  stored,
                  new ByteArray(tuple.compact().toByteArray()));
            })
        .typed(SCHEMA)
        .next();
  }
}
