package io.pinotsorted.core.codec;

import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.Key;
import io.pinotsorted.core.stream.KeyRanges;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.jspecify.annotations.Nullable;

/** What workers send each other. A change to any of these forms needs a new protocol version. */
public final class Wire {
  private Wire() {}

  public static byte[] encode(Batch batch) {
    @Nullable Object[] bound = new Object[batch.bound().size()];
    Arrays.setAll(bound, batch.bound()::get);
    return encode(batch, bound);
  }

  public static Batch decodeBatch(byte[] bytes, ColumnDataType[] storedTypes) {
    PageReader reader = new PageReader(bytes);
    Key bound = Key.of(reader.readHeader());
    return reader.read(storedTypes).withBound(bound);
  }

  public static byte[] encode(KeyRanges ranges) {
    SortKey key = ranges.key();
    return encode(
        ranges.toBatch(),
        new Object[] {
          key.storedType().name(), key.ascending(), key.nullsLast(), ranges.isEndless()
        });
  }

  public static KeyRanges decodeRanges(byte[] bytes) {
    PageReader reader = new PageReader(bytes);
    @Nullable Object[] header = reader.readHeader();
    DataType type = DataType.valueOf(String.valueOf(header[0]));
    KeyRanges.Builder ranges =
        new KeyRanges.Builder(
            new SortKey(0, type, Boolean.TRUE.equals(header[1]), Boolean.TRUE.equals(header[2])));
    ColumnDataType column = ColumnDataType.fromDataTypeSV(type);
    Batch rows = reader.read(new ColumnDataType[] {column, column});
    for (int row = 0; row < rows.size(); row++) {
      ranges.add(rows.column(0), row, rows.column(1), row);
    }
    return ranges.build(Boolean.TRUE.equals(header[3]));
  }

  @SuppressWarnings("ByteBufferBackingArray") // The writer allocates it.
  private static byte[] encode(Batch rows, @Nullable Object[] header) {
    ByteBuffer page = new PageWriter().write(header, rows);
    return page.limit() == page.capacity()
        ? page.array()
        : Arrays.copyOf(page.array(), page.limit());
  }
}
