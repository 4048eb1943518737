package io.pinotsorted.testkit.stream;

import static org.testng.Assert.assertFalse;

import io.pinotsorted.core.stream.BlockStream;
import io.pinotsorted.testkit.Seeds;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.function.IntSupplier;
import java.util.stream.IntStream;

/** A stream for tests. It counts what is read, and may not be read after its end or its close. */
public final class Feed implements BlockStream {
  private final Iterator<Object[]> rows;
  private final IntSupplier blockSizes;
  private int rowsRead;
  private boolean ended;
  private boolean closed;

  private Feed(Iterator<Object[]> rows, IntSupplier blockSizes) {
    this.rows = rows;
    this.blockSizes = blockSizes;
  }

  public static Feed of(List<Object[]> rows, int blockSize) {
    return new Feed(rows.iterator(), () -> blockSize);
  }

  /** Blocks of random sizes, some empty. */
  public static Feed of(List<Object[]> rows, Random random) {
    int largest = Seeds.oneOf(random, 1, 2, 7, 65, 1000);
    return new Feed(rows.iterator(), () -> random.nextInt(largest + 1));
  }

  /** Rows that are made as they are read. */
  public static Feed generate(int count, int blockSize, IntFunction<Object[]> row) {
    return new Feed(IntStream.range(0, count).mapToObj(row).iterator(), () -> blockSize);
  }

  @Override
  public List<Object[]> next() {
    assertFalse(closed || ended, "read after its end or close");
    if (!rows.hasNext()) {
      ended = true;
      return null;
    }
    List<Object[]> block = new ArrayList<>();
    for (int size = blockSizes.getAsInt(); block.size() < size && rows.hasNext(); ) {
      block.add(rows.next().clone());
    }
    rowsRead += block.size();
    return Collections.unmodifiableList(block);
  }

  @Override
  public void close() {
    closed = true;
  }

  public int rowsRead() {
    return rowsRead;
  }

  public boolean isClosed() {
    return closed;
  }
}
