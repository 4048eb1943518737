package io.pinotsorted.core.window;

import io.pinotsorted.core.window.WindowCall.Kind;
import io.pinotsorted.testkit.stream.Rows;
import java.util.ArrayList;
import java.util.DoubleSummaryStatistics;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import org.apache.commons.lang3.ArrayUtils;

/** Window functions by their definitions: each row's frame is listed, and then read. */
final class NaiveWindow {
  private NaiveWindow() {}

  /** The rows with their results. Those that tie in the window's order keep their sequence. */
  static List<Object[]> apply(List<Object[]> rows, WindowSpec spec) {
    Map<List<Object>, List<Object[]>> partitions = new HashMap<>();
    for (Object[] row : Rows.sorted(rows, spec.order())) {
      List<Object> key = spec.partition().stream().map(it -> row[it.column()]).toList();
      partitions.computeIfAbsent(key, it -> new ArrayList<>()).add(row);
    }
    List<Object[]> results = new ArrayList<>();
    for (List<Object[]> partition : partitions.values()) {
      int[] peers = new int[partition.size()];
      for (int i = 1; i < peers.length; i++) {
        peers[i] =
            peers[i - 1] + (Rows.tie(partition.get(i - 1), partition.get(i), spec.order()) ? 0 : 1);
      }
      for (int i = 0; i < peers.length; i++) {
        int row = i;
        results.add(
            ArrayUtils.addAll(
                partition.get(row),
                spec.calls().stream().map(call -> result(call, partition, peers, row)).toArray()));
      }
    }
    return results;
  }

  private static Object result(WindowCall call, List<Object[]> partition, int[] peers, int row) {
    Frame frame = call.frame();
    List<Object> all = new ArrayList<>();
    for (int i = 0; i < peers.length; i++) {
      int offset = frame.ofPeers() ? peers[i] - peers[row] : i - row;
      if (offset >= frame.first() && offset <= frame.last()) {
        all.add(call.column() < 0 ? call.constant() : partition.get(i)[call.column()]);
      }
    }
    if (all.isEmpty() && call.kind() != Kind.COUNT) {
      return call.whenEmpty();
    }
    List<Object> values = all.stream().filter(Objects::nonNull).toList();
    Supplier<DoubleSummaryStatistics> numbers =
        () -> values.stream().mapToDouble(it -> ((Number) it).doubleValue()).summaryStatistics();
    return switch (call.kind()) {
      case ROW_NUMBER -> row + 1L;
      case RANK -> ArrayUtils.indexOf(peers, peers[row]) + 1L;
      case DENSE_RANK -> peers[row] + 1L;
      case NTILE ->
          LongStream.range(0, peers.length)
              .map(i -> i % (Integer) call.constant() + 1)
              .sorted()
              .toArray()[row];
      case COUNT -> (long) values.size();
      case SUM -> values.isEmpty() ? null : (Object) (long) numbers.get().getSum();
      case AVG -> values.isEmpty() ? null : numbers.get().getAverage();
      case MIN -> values.stream().min(Rows::compareValues).orElse(null);
      case MAX -> values.stream().max(Rows::compareValues).orElse(null);
      case BOOL_AND -> values.contains(0) ? (Object) 0 : all.contains(null) ? null : 1;
      case BOOL_OR -> values.contains(1) ? (Object) 1 : all.contains(null) ? null : 0;
      case FIRST -> all.get(0);
      case LAST -> all.get(all.size() - 1);
      case FIRST_NOT_NULL -> values.isEmpty() ? null : values.get(0);
      case LAST_NOT_NULL -> values.isEmpty() ? null : values.get(values.size() - 1);
    };
  }
}
