package io.pinotsorted.testkit.random;

import io.pinotsorted.testkit.table.Column;
import io.pinotsorted.testkit.table.TestTable;
import java.util.Arrays;
import java.util.List;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Adds segments of random rows to a table. They are sealed and sorted, with every row visible,
 * except for the shares of other kinds that a suite asks for.
 */
public final class RandomSegments {
  private final RandomGenerator random;
  private final TestTable table;
  private List<Integer> sortedOn = List.of();
  private double unsortedShare;
  private double consumingShare;
  private double upsertShare;

  public RandomSegments(RandomGenerator random, TestTable table) {
    this.random = random;
    this.table = table;
  }

  /** The positions of the columns that later segments are sorted on. */
  public RandomSegments sortedOn(List<Integer> columns) {
    sortedOn = columns;
    return this;
  }

  public RandomSegments unsorted(double share) {
    unsortedShare = share;
    return this;
  }

  public RandomSegments consuming(double share) {
    consumingShare = share;
    return this;
  }

  /** In this share of the segments, upserts hide some rows. */
  public RandomSegments upserted(double share) {
    upsertShare = share;
    return this;
  }

  public void add(int numRows, List<? extends RandomValues> columns) {
    List<Object[]> rows = rows(random, numRows, columns);
    double kind = random.nextDouble();
    if (kind < consumingShare) {
      table.consuming(rows);
    } else if (kind < consumingShare + unsortedShare) {
      table.sealed(rows);
    } else {
      table.sealed(rows.stream().sorted(this::compareAsStored).toList());
    }
    if (random.nextDouble() < upsertShare) {
      double kept = random.nextDouble();
      table.keeping(
          IntStream.range(0, numRows).filter(doc -> random.nextDouble() < kept).toArray());
    }
  }

  public static List<Object[]> rows(
      RandomGenerator random, int numRows, List<? extends RandomValues> columns) {
    return Stream.generate(() -> columns.stream().map(values -> values.next(random)).toArray())
        .limit(numRows)
        .toList();
  }

  /** Pinot stores a null as the column's placeholder, and sorts it there. */
  @SuppressWarnings("unchecked")
  private int compareAsStored(Object[] first, Object[] second) {
    for (int position : sortedOn) {
      Column column = table.columns().get(position);
      Object a = column.stored(first[position]);
      Object b = column.stored(second[position]);
      int order =
          a instanceof byte[] bytes
              ? Arrays.compareUnsigned(bytes, (byte[]) b)
              : ((Comparable<Object>) a).compareTo(b);
      if (order != 0) {
        return order;
      }
    }
    return 0;
  }
}
