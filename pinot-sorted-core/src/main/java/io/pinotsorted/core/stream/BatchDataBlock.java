package io.pinotsorted.core.stream;

import static java.util.Objects.requireNonNull;

import io.pinotsorted.core.order.KeyPrefix;
import io.pinotsorted.core.vector.NumberVector;
import io.pinotsorted.core.vector.Vector;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import org.apache.pinot.common.CustomObject;
import org.apache.pinot.common.datablock.DataBlock;
import org.apache.pinot.common.utils.DataSchema;
import org.apache.pinot.segment.spi.memory.DataBuffer;
import org.apache.pinot.spi.utils.ByteArray;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;
import org.roaringbitmap.RoaringBitmapWriter;

/**
 * A batch as the serialised block that Pinot's aggregate reads a column at a time. Nothing is
 * copied, so it has no bytes to give and must not leave the process.
 */
public final class BatchDataBlock implements DataBlock {
  private final Batch batch;
  private final DataSchema schema;

  public BatchDataBlock(Batch batch, DataSchema schema) {
    this.batch = batch;
    this.schema = schema;
  }

  @Override
  public DataSchema getDataSchema() {
    return schema;
  }

  @Override
  public int getNumberOfRows() {
    return batch.size();
  }

  @Override
  public int getNumberOfColumns() {
    return batch.width();
  }

  @Override
  public Type getDataBlockType() {
    return Type.COLUMNAR;
  }

  @Override
  public @Nullable RoaringBitmap getNullRowIds(int column) {
    Vector values = batch.column(column);
    if (values instanceof NumberVector numbers && !numbers.mayHoldNulls()) {
      return null;
    }
    RoaringBitmapWriter<RoaringBitmap> writer = RoaringBitmapWriter.writer().get();
    for (int row = 0; row < batch.size(); row++) {
      if (values.isNull(row)) {
        writer.add(row);
      }
    }
    RoaringBitmap nulls = writer.get();
    return nulls.isEmpty() ? null : nulls;
  }

  /**
   * A null is 0, since Pinot reads the flag of a {@code FILTER} without asking whether it is null.
   */
  @Override
  public int getInt(int row, int column) {
    return batch.column(column).isNull(row) ? 0 : (int) getLong(row, column);
  }

  @Override
  public long getLong(int row, int column) {
    return ((NumberVector) batch.column(column)).values()[row];
  }

  @Override
  public float getFloat(int row, int column) {
    return (float) getDouble(row, column);
  }

  @Override
  public double getDouble(int row, int column) {
    return KeyPrefix.toDouble(getLong(row, column));
  }

  @Override
  public BigDecimal getBigDecimal(int row, int column) {
    return (BigDecimal) objectAt(row, column);
  }

  @Override
  public String getString(int row, int column) {
    return (String) objectAt(row, column);
  }

  @Override
  public ByteArray getBytes(int row, int column) {
    return (ByteArray) objectAt(row, column);
  }

  @Override
  public int[] getIntArray(int row, int column) {
    throw onlyScalars();
  }

  @Override
  public long[] getLongArray(int row, int column) {
    throw onlyScalars();
  }

  @Override
  public float[] getFloatArray(int row, int column) {
    throw onlyScalars();
  }

  @Override
  public double[] getDoubleArray(int row, int column) {
    throw onlyScalars();
  }

  @Override
  public String[] getStringArray(int row, int column) {
    throw onlyScalars();
  }

  @Override
  public Map<String, Object> getMap(int row, int column) {
    throw onlyScalars();
  }

  @Override
  public CustomObject getCustomObject(int row, int column) {
    throw onlyScalars();
  }

  @Override
  public List<ByteBuffer> serialize() {
    throw onlyScalars();
  }

  @Override
  public String[] getStringDictionary() {
    throw onlyScalars();
  }

  @Override
  public DataBuffer getFixedData() {
    throw onlyScalars();
  }

  @Override
  public DataBuffer getVarSizeData() {
    throw onlyScalars();
  }

  @Override
  public void addException(int code, String message) {
    throw onlyScalars();
  }

  @Override
  public Map<String, String> getMetadata() {
    return Map.of();
  }

  @Override
  public Map<Integer, String> getExceptions() {
    return Map.of();
  }

  @Override
  public List<DataBuffer> getStatsByStage() {
    return List.of();
  }

  private Object objectAt(int row, int column) {
    return requireNonNull(batch.column(column).get(row));
  }

  private static UnsupportedOperationException onlyScalars() {
    return new UnsupportedOperationException(
        "A batch's view gives single values, and nothing else");
  }
}
