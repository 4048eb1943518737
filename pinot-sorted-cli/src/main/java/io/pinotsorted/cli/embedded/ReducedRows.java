package io.pinotsorted.cli.embedded;

import com.google.common.collect.Iterators;
import com.google.common.collect.Lists;
import io.pinotsorted.client.run.BatchedRows;
import io.pinotsorted.client.sql.OutputColumns;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.BatchRows;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.core.stream.RowRange;
import java.math.BigDecimal;
import java.sql.Timestamp;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.pinot.common.response.broker.ResultTable;
import org.apache.pinot.common.utils.DataSchema;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.apache.pinot.spi.utils.BytesUtils;
import org.jspecify.annotations.Nullable;

/** A broker's result, with each value that it has formatted as text back in its own type. */
final class ReducedRows implements BatchedRows {
  private static final int BATCH_ROWS = 10_000;

  private final DataSchema schema;
  private final Iterator<@Nullable Object[]> rows;
  private final Map<String, Long> statistics;

  ReducedRows(
      ResultTable result,
      List<@Nullable String> aliases,
      RowRange range,
      Map<String, Long> statistics) {
    DataSchema given = result.getDataSchema();
    List<String> names =
        IntStream.range(0, aliases.size())
            .mapToObj(i -> Objects.requireNonNullElse(aliases.get(i), given.getColumnName(i)))
            .toList();
    this.schema = OutputColumns.leading(names, given).schema();
    this.rows =
        result.getRows().stream()
            .skip(range.start())
            .limit(range.end() - range.start())
            .map(row -> typed(Arrays.copyOf(row, names.size()), given))
            .toList()
            .iterator();
    this.statistics = statistics;
  }

  @Override
  public DataSchema schema() {
    return schema;
  }

  @Override
  public Map<String, Long> statistics() {
    return statistics;
  }

  @Override
  public boolean hasNext() {
    return rows.hasNext();
  }

  @Override
  public @Nullable Object[] next() {
    return rows.next();
  }

  @Override
  public @Nullable Batch nextBatch() {
    List<@Nullable Object[]> some = Lists.newArrayList(Iterators.limit(rows, BATCH_ROWS));
    for (@Nullable Object[] row : some) {
      Arrays.setAll(
          row,
          i ->
              Optional.ofNullable(row[i])
                  .map(schema.getColumnDataType(i)::toInternal)
                  .orElse(null));
    }
    return some.isEmpty() ? null : BatchRows.toBatch(some, schema.getStoredColumnDataTypes());
  }

  @Override
  public KeyOrder order() {
    return KeyOrder.NONE;
  }

  @Override
  public void close() {}

  private static @Nullable Object[] typed(@Nullable Object[] row, DataSchema schema) {
    for (int i = 0; i < row.length; i++) {
      if (row[i] instanceof String text) {
        row[i] =
            switch (schema.getColumnDataType(i)) {
              case TIMESTAMP -> Timestamp.valueOf(text);
              case BIG_DECIMAL -> new BigDecimal(text);
              case BYTES -> BytesUtils.toBytes(text);
              default -> text;
            };
      } else if (row[i] instanceof String[] texts
          && schema.getColumnDataType(i) == ColumnDataType.TIMESTAMP_ARRAY) {
        row[i] = Stream.of(texts).map(Timestamp::valueOf).toArray(Timestamp[]::new);
      }
    }
    return row;
  }
}
