package io.pinotsorted.cli.output;

import io.pinotsorted.core.vector.Vector;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.IntFunction;
import org.apache.parquet.column.ColumnWriter;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.parquet.schema.Type;
import org.apache.parquet.schema.Types;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;

/** One column's Parquet type, and its values in that type. */
final class ParquetColumn {
  // How much of an optional list of optional elements is there.
  private static final int EMPTY_LIST = 1;
  private static final int NULL_ELEMENT = 2;
  private static final int ELEMENT = 3;

  private static final int MOST_TEXTS = 4096;
  private static final int SHORT_TEXT = 64;

  private final String name;
  private final boolean isList;
  private final ColumnDataType type;
  private final Decimals decimals;
  private final Map<String, Binary> texts = new HashMap<>();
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

  void write(Vector values, int count, ColumnWriter out) {
    IntFunction<Binary> ofTexts =
        StoredValues.oncePerEntry(
            values, row -> text((String) Objects.requireNonNull(values.get(row))));
    for (int row = 0; row < count; row++) {
      if (values.isNull(row)) {
        out.writeNull(0, 0);
      } else if (isList) {
        writeList(StoredValues.elements(Objects.requireNonNull(values.get(row)), type), out);
      } else if (values.storedType() == ColumnDataType.STRING) {
        out.write(ofTexts.apply(row), 0, 1);
      } else {
        write(values, row, 0, 1, out);
      }
    }
  }

  private void writeList(Vector elements, ColumnWriter out) {
    if (elements.capacity() == 0) {
      out.writeNull(0, EMPTY_LIST);
    }
    for (int i = 0; i < elements.capacity(); i++) {
      if (elements.isNull(i)) {
        out.writeNull(Math.min(i, 1), NULL_ELEMENT);
      } else {
        write(elements, i, Math.min(i, 1), ELEMENT, out);
      }
    }
  }

  private void write(Vector values, int row, int repetition, int definition, ColumnWriter out) {
    switch (type) {
      case INT -> out.write((int) StoredValues.whole(values, row), repetition, definition);
      case LONG, TIMESTAMP -> out.write(StoredValues.whole(values, row), repetition, definition);
      case BOOLEAN -> out.write(StoredValues.whole(values, row) != 0, repetition, definition);
      case FLOAT -> out.write((float) fraction(values, row), repetition, definition);
      case DOUBLE -> out.write(fraction(values, row), repetition, definition);
      case BIG_DECIMAL ->
          out.write(decimal(StoredValues.decimal(values, row)), repetition, definition);
      default ->
          out.write(
              values.get(row) instanceof String text
                  ? text(text)
                  : Binary.fromConstantByteArray(StoredValues.bytes(values, row)),
              repetition,
              definition);
    }
  }

  private double fraction(Vector values, int row) {
    double value = StoredValues.fraction(values, row);
    keepsOrder &= !Double.isNaN(value) && Double.compare(value, -0.0) != 0;
    return value;
  }

  private Binary text(String text) {
    Binary encoded = texts.get(text);
    if (encoded == null) {
      byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
      keepsOrder &=
          bytes.length == text.length() || text.chars().noneMatch(c -> c > Character.MAX_SURROGATE);
      encoded = Binary.fromConstantByteArray(bytes);
      if (texts.size() < MOST_TEXTS && bytes.length <= SHORT_TEXT) {
        texts.put(text, encoded);
      }
    }
    return encoded;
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
