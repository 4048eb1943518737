package io.pinotsorted.it.suite;

import com.clearspring.analytics.stream.cardinality.HyperLogLog;
import java.util.List;
import java.util.stream.Stream;
import org.apache.datasketches.tuple.aninteger.IntegerSketch;
import org.apache.datasketches.tuple.aninteger.IntegerSummary;
import org.apache.pinot.core.common.ObjectSerDeUtils;
import org.apache.pinot.segment.local.utils.GeometrySerializer;
import org.apache.pinot.segment.local.utils.GeometryUtils;
import org.apache.pinot.segment.spi.AggregationFunctionType;
import org.apache.pinot.spi.data.DimensionFieldSpec;
import org.apache.pinot.spi.data.FieldSpec;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.locationtech.jts.geom.Coordinate;

/**
 * A call of one of Pinot's aggregation functions, with the largest parameters that it accepts.
 *
 * @param fits whether a server with 512 MB has room for a group's state
 * @param multiStage whether that engine's planner accepts it too
 */
record LargestCall(String function, String arguments, boolean fits, boolean multiStage) {
  static final List<FieldSpec> COLUMNS =
      List.of(
          new DimensionFieldSpec("v", DataType.INT, true),
          new DimensionFieldSpec("ts", DataType.LONG, true),
          new DimensionFieldSpec("s", DataType.STRING, true),
          new DimensionFieldSpec("flag", DataType.BOOLEAN, true),
          new DimensionFieldSpec("many", DataType.INT, false),
          new DimensionFieldSpec("sketch", DataType.BYTES, true),
          new DimensionFieldSpec("place", DataType.BYTES, true),
          new DimensionFieldSpec("hll", DataType.STRING, true));

  /** No query can name them, or Pinot refuses them for groups, or the plugin never runs them. */
  private static final String NOT_RUN =
      "PINOT(PARENT|CHILD)AGG.*|EXPRM..|TIMESERIESAGGREGATE|DISTINCTCOUNTOFFHEAP|FOURTHMOMENT"
          + "|SEGMENTPARTITIONEDDISTINCTCOUNT|FUNNELCOUNT";

  private static final String ENTRIES = "'nominalEntries=67108864;accumulatorThreshold=1000000'";
  private static final String FUNNEL = "ts, 2147483647, 2, v < 20, v > 30";

  /** By the names that they are for. Any other function takes one column, and nothing else. */
  private static final List<LargestCall> CALLS =
      List.of(
          refused("DISTINCTCOUNT(RAW)?HLL(MV)?", "%s, 30"),
          refused("DISTINCTCOUNT(RAW)?HLLPLUS(MV)?", "%s, 30, 32").singleStage(),
          refused("DISTINCTCOUNT(RAW)?HLLPLUS(MV)?", "%s, 30"),
          refused("DISTINCTCOUNT(RAW)?ULL", "v, 26"),
          answered("DISTINCTCOUNTSMARTHLL", "v, 'threshold=2147483647;log2m=30'"),
          refused("DISTINCTCOUNTSMARTHLL", "ts, 'threshold=1;log2m=30'"),
          answered("DISTINCTCOUNTSMARTHLLPLUS", "v, 'threshold=2147483647;p=30;sp=32'"),
          refused("DISTINCTCOUNTSMARTHLLPLUS", "ts, 'threshold=1;p=30;sp=32'"),
          answered("DISTINCTCOUNTSMARTULL", "v, 'threshold=2147483647;p=26'"),
          refused("DISTINCTCOUNTSMARTULL", "ts, 'threshold=1;p=26'"),
          answered("DISTINCTCOUNT(RAW)?THETASKETCH", "v, " + ENTRIES),
          answered("DISTINCTCOUNT(RAW)?CPCSKETCH", "v, 26"),
          answered(".*TUPLESKETCH", "sketch, " + ENTRIES).singleStage(),
          answered(".*TUPLESKETCH", "sketch"),
          refused("PERCENTILE(RAW)?TDIGEST(MV)?", "%s, 100, 2147483647"),
          answered(
                  "PERCENTILESMARTTDIGEST", "v, 100, 'threshold=2147483647;compression=2147483647'")
              .singleStage(),
          refused("PERCENTILESMARTTDIGEST", "v, 100, 'threshold=1;compression=2147483647'")
              .singleStage(),
          answered("PERCENTILE(RAW)?KLL(MV)?", "%s, 100, 65535"),
          answered("PERCENTILE((RAW)?EST)?(MV)?", "%s, 100"),
          answered("FREQUENTLONGSSKETCH", "v, 1073741824"),
          answered("FREQUENTSTRINGSSKETCH", "s, 1073741824"),
          answered("IDSET", "v, 'sizeThresholdInBytes=2147483647;expectedInsertions=2147483647'"),
          refused("IDSET", "s, 'expectedInsertions=2147483647;fpp=0.000001'"),
          refused("HISTOGRAM", "v, 0, 50, 2147483647"),
          refused("HISTOGRAM", "v, 0, 50, 8000000"),
          refused("SUMPRECISION", "v, 2147483647, 600000000").singleStage(),
          answered("SUMPRECISION", "v"),
          answered("SUM0", "v").singleStage(),
          answered("M..STRING", "s"),
          answered("MODE", "v, 'MIN'").singleStage(),
          answered("MODE", "v"),
          answered(".*WITHTIME", "s, ts, 'STRING'"),
          answered("COVAR.*", "v, ts"),
          answered("STUNION", "place"),
          answered("BOOL.*", "flag"),
          answered("FASTHLL", "hll").singleStage(),
          answered("ARRAYAGG", "v, 'INT'"),
          answered("LISTAGG", "s, ','"),
          answered("SUMARRAY.*", "many"),
          answered("FUNNEL(MAXSTEP|MATCHSTEP|COMPLETECOUNT)", FUNNEL),
          answered("FUNNELSTEPDURATIONSTATS", FUNNEL + ", 'DURATIONFUNCTIONS=COUNT,MAX'"),
          answered("FUNNELEVENTSFUNCTIONEVAL", FUNNEL + ", 1, s"));

  static Stream<LargestCall> all() {
    return Stream.of(AggregationFunctionType.values())
        .map(Enum::name)
        .filter(name -> !name.matches(NOT_RUN))
        .flatMap(LargestCall::of);
  }

  /**
   * The two keys, and then the {@link #COLUMNS}. A group's rows differ only in time, so their order
   * does not matter.
   */
  static Object[] row(int sorted, int unsorted, int segment) {
    IntegerSketch sketch = new IntegerSketch(8, IntegerSummary.Mode.Sum);
    sketch.update(sorted, 1);
    HyperLogLog hll = new HyperLogLog(8);
    hll.offer(sorted);
    StringBuilder hllText = new StringBuilder();
    for (byte part : ObjectSerDeUtils.HYPER_LOG_LOG_SER_DE.serialize(hll)) {
      hllText.append((char) (part + 129));
    }
    return new Object[] {
      sorted,
      unsorted,
      sorted,
      1000L + segment,
      "s" + sorted,
      sorted > 0,
      new Object[] {sorted, sorted},
      sketch.compact().toByteArray(),
      GeometrySerializer.serialize(
          GeometryUtils.GEOMETRY_FACTORY.createPoint(new Coordinate(sorted, 1))),
      hllText.toString()
    };
  }

  String sql() {
    return function + "(" + arguments + ")";
  }

  private LargestCall singleStage() {
    return new LargestCall(function, arguments, fits, false);
  }

  private static Stream<LargestCall> of(String name) {
    List<LargestCall> listed = CALLS.stream().filter(it -> name.matches(it.function)).toList();
    String column = name.endsWith("MV") ? "many" : "v";
    return (listed.isEmpty() ? Stream.of(answered(name, "%s")) : listed.stream())
        .map(it -> new LargestCall(name, it.arguments.formatted(column), it.fits, it.multiStage));
  }

  private static LargestCall answered(String names, String arguments) {
    return new LargestCall(names, arguments, true, true);
  }

  private static LargestCall refused(String names, String arguments) {
    return new LargestCall(names, arguments, false, true);
  }
}
