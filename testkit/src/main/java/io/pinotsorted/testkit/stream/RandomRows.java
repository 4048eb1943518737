package io.pinotsorted.testkit.stream;

import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.apache.pinot.spi.data.FieldSpec.DataType;

/** Rows of a few {@link RandomColumn}s of any types. */
public record RandomRows(List<RandomColumn> columns, Random random) {
  public static RandomRows upTo(int mostColumns, Random random) {
    return new RandomRows(
        Stream.generate(() -> RandomColumn.any(random))
            .limit(1 + random.nextInt(mostColumns))
            .toList(),
        random);
  }

  public List<DataType> dataTypes() {
    return columns.stream().map(RandomColumn::type).toList();
  }

  public ColumnDataType[] types() {
    return Rows.schema(dataTypes()).getColumnDataTypes();
  }

  public Object[] next() {
    return columns.stream().map(column -> column.next(random)).toArray();
  }

  public List<Object[]> next(int count) {
    return Stream.generate(this::next).limit(count).toList();
  }
}
