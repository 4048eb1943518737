package io.pinotsorted.cli.output;

import io.pinotsorted.core.order.KeyPrefix;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.vector.NumberVector;
import io.pinotsorted.core.vector.Vector;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.parquet.schema.Type;
import org.apache.parquet.schema.Types;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;

/** One column's Parquet type, and its values in that type. */
final class ParquetColumn {
  private final String name;
  private final boolean isList;
  private final ColumnDataType type;
  private final Decimals decimals;

  private boolean keepsOrder = true;

  ParquetColumn(String name, ColumnDataType type, Decimals decimals) {
    this.name = name;
    this.isList = type.isArray();
    this.type = StoredValues.elementOf(type);
    this.decimals = decimals;
  }

  Type field() {
    return isList
        ? Types.optionalList().element(primitive().named("element")).named(name)
        : primitive().named(name);
  }

  /**
   * Whether Parquet orders the values so far as Pinot does. They differ on NaN, on zero's sign, and
   * on the highest characters.
   */
  boolean keepsOrder() {
    return keepsOrder;
  }

  /** A batch of one column, taken apart into its levels and the values that are not null. */
  ParquetCells cellsOf(Batch column) {
    return isList ? ParquetCells.ofLists(column, type) : ParquetCells.of(column);
  }

  boolean suitsDictionary() {
    ColumnDataType stored = type.getStoredType();
    return type != ColumnDataType.BOOLEAN
        && (stored.isNumber() || stored == ColumnDataType.STRING || stored == ColumnDataType.BYTES);
  }

  /** None of the numbers is null. */
  BytesInput plain(NumberVector numbers, int count) {
    long[] values = numbers.values();
    if (type == ColumnDataType.BOOLEAN) {
      return BitPacking.bits(numbers.toInts(0, count), 1);
    }
    boolean narrow = type == ColumnDataType.INT || type == ColumnDataType.FLOAT;
    ByteBuffer bytes =
        ByteBuffer.allocate(count * (narrow ? Integer.BYTES : Long.BYTES))
            .order(ByteOrder.LITTLE_ENDIAN);
    switch (type) {
      case INT -> bytes.asIntBuffer().put(numbers.toInts(0, count));
      case FLOAT -> {
        for (int i = 0; i < count; i++) {
          bytes.putFloat(i * Float.BYTES, (float) numbers.getDouble(i));
        }
      }
      case DOUBLE -> {
        for (int i = 0; i < count; i++) {
          bytes.putDouble(i * Double.BYTES, numbers.getDouble(i));
        }
      }
      default -> bytes.asLongBuffer().put(values, 0, count);
    }
    return BytesInput.from(bytes);
  }

  BytesInput plain(List<Binary> values) {
    int lengthBytes = type == ColumnDataType.BIG_DECIMAL ? 0 : Integer.BYTES;
    long size = values.stream().mapToLong(it -> (long) lengthBytes + it.length()).sum();
    ByteBuffer bytes = ByteBuffer.allocate(Math.toIntExact(size)).order(ByteOrder.LITTLE_ENDIAN);
    for (Binary value : values) {
      (lengthBytes == 0 ? bytes : bytes.putInt(value.length())).put(value.getBytesUnsafe());
    }
    return BytesInput.from(bytes.flip());
  }

  /** Of a column that has no numbers, and no nulls. */
  List<Binary> binaries(Vector values, int count) {
    return IntStream.range(0, count)
        .mapToObj(StoredValues.oncePerEntry(values, row -> binary(values, row)))
        .toList();
  }

  /** Adds the least and the greatest of one or more numbers. */
  void describe(NumberVector numbers, int count, Statistics<?> statistics) {
    long[] values = numbers.values();
    long least = values[0];
    long greatest = least;
    for (int i = 1; i < count; i++) {
      least = Math.min(least, values[i]);
      greatest = Math.max(greatest, values[i]);
    }
    for (int i = 0; i < count && keepsOrder && !numbers.isWhole(); i++) {
      double value = numbers.getDouble(i);
      keepsOrder = !Double.isNaN(value) && Double.compare(value, -0.0) != 0;
    }
    for (long bound : new long[] {least, greatest}) {
      switch (type) {
        case INT -> statistics.updateStats((int) bound);
        case BOOLEAN -> statistics.updateStats(bound != 0);
        case FLOAT -> statistics.updateStats((float) KeyPrefix.toDouble(bound));
        case DOUBLE -> statistics.updateStats(KeyPrefix.toDouble(bound));
        default -> statistics.updateStats(bound);
      }
    }
  }

  private Binary binary(Vector values, int row) {
    if (type == ColumnDataType.BIG_DECIMAL) {
      return decimal(StoredValues.decimal(values, row));
    }
    byte[] bytes = StoredValues.bytes(values, row);
    if (values.get(row) instanceof String text && bytes.length != text.length()) {
      keepsOrder &= text.chars().noneMatch(c -> c > Character.MAX_SURROGATE);
    }
    return Binary.fromConstantByteArray(bytes);
  }

  private Binary decimal(BigDecimal value) {
    byte[] digits = decimals.fit(value, name).unscaledValue().toByteArray();
    byte[] padded = new byte[Decimals.BYTES];
    Arrays.fill(padded, (byte) (value.signum() < 0 ? -1 : 0));
    System.arraycopy(digits, 0, padded, padded.length - digits.length, digits.length);
    return Binary.fromConstantByteArray(padded);
  }

  private Types.PrimitiveBuilder<PrimitiveType> primitive() {
    return switch (type) {
      case INT -> Types.optional(PrimitiveTypeName.INT32);
      case LONG -> Types.optional(PrimitiveTypeName.INT64);
      case FLOAT -> Types.optional(PrimitiveTypeName.FLOAT);
      case DOUBLE -> Types.optional(PrimitiveTypeName.DOUBLE);
      case BOOLEAN -> Types.optional(PrimitiveTypeName.BOOLEAN);
      case TIMESTAMP ->
          Types.optional(PrimitiveTypeName.INT64)
              .as(LogicalTypeAnnotation.timestampType(true, LogicalTypeAnnotation.TimeUnit.MILLIS));
      case BIG_DECIMAL ->
          Types.optional(PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY)
              .length(Decimals.BYTES)
              .as(LogicalTypeAnnotation.decimalType(decimals.scale(), Decimals.PRECISION));
      case BYTES -> Types.optional(PrimitiveTypeName.BINARY);
      default -> Types.optional(PrimitiveTypeName.BINARY).as(LogicalTypeAnnotation.stringType());
    };
  }
}
