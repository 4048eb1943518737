package io.pinotsorted.planner.statistics;

import io.pinotsorted.core.vector.ValueSize;
import java.util.ArrayList;
import java.util.List;

/** About how many rows a node gives, on all of its workers together, and what they hold. */
public record Estimate(double rows, List<ColumnStatistics> columns) {
  public Estimate {
    rows = Math.max(1, Math.min(rows, Long.MAX_VALUE));
  }

  public ColumnStatistics column(int index) {
    return columns.get(index);
  }

  /** Rows times columns. A text counts as several values, by its size. */
  public double values() {
    return rows * valuesInARow();
  }

  public double valuesInARow() {
    return columns.stream().mapToDouble(it -> it.bytes() / ValueSize.SLOT).sum();
  }

  public double bytes() {
    return rows * columns.stream().mapToDouble(ColumnStatistics::bytes).sum();
  }

  /** How many different keys these columns could make, if there were rows enough. */
  public double domain(List<Integer> keys) {
    return keys.stream()
        .distinct()
        .mapToDouble(key -> Math.min(column(key).distinct(), column(key).present()))
        .reduce(1, (a, b) -> a * b);
  }

  public double groups(List<Integer> keys) {
    return Math.min(rows, domain(keys));
  }

  /** Its columns as those of a join, which may have more rows but no more values. */
  List<ColumnStatistics> columnsToRepeat() {
    return columns.stream().map(it -> it.among(rows)).toList();
  }

  Estimate withRows(double count) {
    return new Estimate(count, columns);
  }

  Estimate with(int index, ColumnStatistics column) {
    List<ColumnStatistics> changed = new ArrayList<>(columns);
    changed.set(index, column);
    return new Estimate(rows, changed);
  }
}
