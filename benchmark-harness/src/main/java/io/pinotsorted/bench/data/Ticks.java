package io.pinotsorted.bench.data;

import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.jspecify.annotations.Nullable;

/**
 * A table of the join cases, with the columns {@code ts, symbol, price, shares}. Each segment takes
 * up where the one before ends. Trades may share a {@code ts}; quotes never do, so that a trade has
 * one latest quote.
 */
public record Ticks(boolean trades, int segments, int rowsPerSegment) implements Dataset {
  private static final int MEAN_GAP = 2;
  private static final List<String> SYMBOLS =
      IntStream.range(0, 500).mapToObj(i -> "SYM" + i).toList();

  public static Ticks of(Scale scale, boolean trades) {
    return new Ticks(trades, scale.segments(20), scale.rows(50_000));
  }

  @Override
  public String tableName() {
    return trades ? "trades" : "quotes";
  }

  @Override
  public String id() {
    return "%s-%sx%s".formatted(tableName(), segments, rowsPerSegment);
  }

  @Override
  public List<Column> columns() {
    return List.of(
        new Column("ts", DataType.LONG, false),
        new Column("symbol", DataType.STRING, false),
        new Column("price", DataType.DOUBLE, false),
        new Column("shares", DataType.INT, false));
  }

  @Override
  public List<@Nullable Object[]> rows(int segment) {
    SplittableRandom random = new SplittableRandom(2L * segment + (trades ? 1 : 0));
    long span = (long) rowsPerSegment * MEAN_GAP;
    long[] offsets =
        trades
            ? random.longs(rowsPerSegment, 0, span).sorted().toArray()
            : IntStream.range(0, rowsPerSegment)
                .mapToLong(i -> (long) i * MEAN_GAP + random.nextInt(MEAN_GAP))
                .toArray();
    List<@Nullable Object[]> rows = new ArrayList<>(rowsPerSegment);
    for (long offset : offsets) {
      String symbol = SYMBOLS.get(random.nextInt(SYMBOLS.size()));
      double price = random.nextInt(1000, 50_000) / 100.0;
      rows.add(new Object[] {segment * span + offset, symbol, price, random.nextInt(1, 1000)});
    }
    return rows;
  }
}
