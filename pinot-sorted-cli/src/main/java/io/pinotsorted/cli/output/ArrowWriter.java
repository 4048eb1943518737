package io.pinotsorted.cli.output;

import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.vector.Vector;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.util.List;
import java.util.Objects;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.BaseVariableWidthVector;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.DecimalVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.Float4Vector;
import org.apache.arrow.vector.Float8Vector;
import org.apache.arrow.vector.IntVector;
import org.apache.arrow.vector.TimeStampVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.arrow.vector.ipc.ArrowFileWriter;
import org.apache.arrow.vector.types.FloatingPointPrecision;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.arrow.vector.types.pojo.Schema;
import org.apache.pinot.common.utils.DataSchema;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;

/** Arrow's file format, which is also Feather 2, with a record batch for each batch. */
final class ArrowWriter implements BatchWriter {
  private final DataSchema schema;
  private final Decimals decimals;
  private final OutputStream out;
  private final BufferAllocator memory = new RootAllocator();
  private final VectorSchemaRoot columns;
  private final ArrowFileWriter file;

  ArrowWriter(DataSchema schema, Decimals decimals, OutputStream out) {
    this.schema = schema;
    this.decimals = decimals;
    this.out = new BufferedOutputStream(out);
    List<Field> fields =
        IntStream.range(0, schema.size())
            .mapToObj(i -> field(schema.getColumnName(i), schema.getColumnDataType(i)))
            .toList();
    this.columns = VectorSchemaRoot.create(new Schema(fields), memory);
    this.file = new ArrowFileWriter(columns, null, Channels.newChannel(this.out));
  }

  @Override
  public void write(Batch batch) throws IOException {
    for (int column = 0; column < schema.size(); column++) {
      FieldVector into = columns.getVector(column);
      into.reset();
      append(batch.column(column), batch.size(), column, into, 0);
    }
    columns.setRowCount(batch.size());
    file.writeBatch();
  }

  @Override
  public void finish() throws IOException {
    file.end();
    out.flush();
  }

  /** Closing Arrow's writer would give a footer to a file that lacks rows. */
  @Override
  public void close() {
    columns.close();
    memory.close();
  }

  private Field field(String name, ColumnDataType type) {
    if (type.isArray()) {
      return new Field(
          name,
          FieldType.nullable(ArrowType.List.INSTANCE),
          List.of(field("item", StoredValues.elementOf(type))));
    }
    return Field.nullable(
        name,
        switch (type) {
          case INT -> new ArrowType.Int(Integer.SIZE, true);
          case LONG -> new ArrowType.Int(Long.SIZE, true);
          case FLOAT -> new ArrowType.FloatingPoint(FloatingPointPrecision.SINGLE);
          case DOUBLE -> new ArrowType.FloatingPoint(FloatingPointPrecision.DOUBLE);
          case BOOLEAN -> ArrowType.Bool.INSTANCE;
          case TIMESTAMP -> new ArrowType.Timestamp(TimeUnit.MILLISECOND, "UTC");
          case BIG_DECIMAL ->
              new ArrowType.Decimal(
                  Decimals.PRECISION, decimals.scale(), Decimals.BYTES * Byte.SIZE);
          case BYTES -> ArrowType.Binary.INSTANCE;
          default -> ArrowType.Utf8.INSTANCE;
        });
  }

  /** A place that is not written is null. */
  private void append(Vector values, int count, int column, FieldVector into, int start) {
    IntFunction<byte[]> bytes =
        StoredValues.oncePerEntry(values, row -> StoredValues.bytes(values, row));
    for (int row = 0; row < count; row++) {
      if (values.isNull(row)) {
        continue;
      }
      if (into instanceof BaseVariableWidthVector texts) {
        texts.setSafe(start + row, bytes.apply(row));
      } else {
        set(values, row, column, into, start + row);
      }
    }
  }

  private void set(Vector values, int row, int column, FieldVector into, int place) {
    if (into instanceof BigIntVector longs) {
      longs.setSafe(place, StoredValues.whole(values, row));
    } else if (into instanceof IntVector ints) {
      ints.setSafe(place, (int) StoredValues.whole(values, row));
    } else if (into instanceof Float8Vector doubles) {
      doubles.setSafe(place, StoredValues.fraction(values, row));
    } else if (into instanceof Float4Vector floats) {
      floats.setSafe(place, (float) StoredValues.fraction(values, row));
    } else if (into instanceof TimeStampVector times) {
      times.setSafe(place, StoredValues.whole(values, row));
    } else if (into instanceof BitVector flags) {
      flags.setSafe(place, (int) StoredValues.whole(values, row));
    } else if (into instanceof DecimalVector numbers) {
      numbers.setSafe(
          place, decimals.fit(StoredValues.decimal(values, row), schema.getColumnName(column)));
    } else {
      ListVector lists = (ListVector) into;
      Vector elements =
          StoredValues.elements(
              Objects.requireNonNull(values.get(row)),
              StoredValues.elementOf(schema.getColumnDataType(column)));
      append(
          elements, elements.capacity(), column, lists.getDataVector(), lists.startNewValue(place));
      lists.endValue(place, elements.capacity());
    }
  }
}
