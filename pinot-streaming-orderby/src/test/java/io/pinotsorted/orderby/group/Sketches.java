package io.pinotsorted.orderby.group;

import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.datasketches.common.ArrayOfStringsSerDe;
import org.apache.datasketches.frequencies.ItemsSketch;
import org.apache.datasketches.frequencies.LongsSketch;
import org.apache.datasketches.memory.Memory;
import org.apache.pinot.core.common.ObjectSerDeUtils;

/** What a serialised sketch says, whatever the order in which it was built. */
final class Sketches {
  private static final int VALUES = 50;

  private Sketches() {}

  static String describe(String function, String text) {
    if (function.startsWith("PERCENTILERAWEST")) {
      return "" + ObjectSerDeUtils.QUANTILE_DIGEST_SER_DE.deserialize(hex(text)).getCount();
    } else if (function.startsWith("PERCENTILERAWTDIGEST")) {
      return "" + ObjectSerDeUtils.TDIGEST_SER_DE.deserialize(hex(text)).size();

    } else if (function.contains("HLLPLUS")) {
      return "" + ObjectSerDeUtils.HYPER_LOG_LOG_PLUS_SER_DE.deserialize(hex(text)).cardinality();
    }
    byte[] bytes = Base64.getDecoder().decode(text);
    return ""
        + switch (function) {
          case "PERCENTILERAWKLL", "PERCENTILERAWKLLMV" ->
              ObjectSerDeUtils.KLL_SKETCH_SER_DE.deserialize(bytes).getN();
          case "DISTINCTCOUNTRAWCPCSKETCH" ->
              Math.round(ObjectSerDeUtils.DATA_SKETCH_CPC_SER_DE.deserialize(bytes).getEstimate());
          case "DISTINCTCOUNTRAWTHETASKETCH" ->
              ObjectSerDeUtils.DATA_SKETCH_THETA_SER_DE.deserialize(bytes).getEstimate();
          case "DISTINCTCOUNTRAWINTEGERSUMTUPLESKETCH" ->
              ObjectSerDeUtils.DATA_SKETCH_INT_TUPLE_SER_DE.deserialize(bytes).getEstimate();
          case "FREQUENTLONGSSKETCH" ->
              each(LongsSketch.getInstance(Memory.wrap(bytes))::getEstimate);
          case "FREQUENTSTRINGSSKETCH" ->
              each(
                  value ->
                      ItemsSketch.getInstance(Memory.wrap(bytes), new ArrayOfStringsSerDe())
                          .getEstimate("s" + value));
          default -> each(ObjectSerDeUtils.ID_SET_SER_DE.deserialize(bytes)::contains);
        };
  }

  private static byte[] hex(String text) {
    return HexFormat.of().parseHex(text);
  }

  private static List<Object> each(IntFunction<Object> answer) {
    return IntStream.range(0, VALUES).mapToObj(answer).toList();
  }
}
