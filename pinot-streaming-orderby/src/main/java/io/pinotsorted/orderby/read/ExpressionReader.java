package io.pinotsorted.orderby.read;

import io.pinotsorted.core.memory.CacheLease;
import io.pinotsorted.core.order.KeyPrefix;
import io.pinotsorted.core.vector.NumberVector;
import io.pinotsorted.core.vector.ObjectVector;
import io.pinotsorted.core.vector.ValueSize;
import io.pinotsorted.core.vector.Vector;
import java.util.Arrays;
import org.apache.commons.lang3.Validate;
import org.apache.pinot.common.request.context.ExpressionContext;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.apache.pinot.core.common.BlockValSet;
import org.apache.pinot.core.common.RowBasedBlockValueFetcher;
import org.apache.pinot.core.query.request.context.QueryContext;
import org.apache.pinot.segment.spi.IndexSegment;
import org.apache.pinot.segment.spi.datasource.DataSource;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** Reads through Pinot's projection and transforms: expressions, multi-value columns and maps. */
final class ExpressionReader implements ValueReader {
  private static final int UNCHECKED_DOCS = 16;

  private final QueryContext query;
  private final BlockReader blocks;
  private final ColumnDataType type;
  private boolean sampled;
  private long widestValue;
  private boolean closed;

  ExpressionReader(
      ExpressionContext expression, IndexSegment segment, QueryContext query, CacheLease budget) {
    this.query = query;
    this.blocks = new BlockReader(expression, segment, query, budget);
    this.type = blocks.type();
  }

  @Override
  public ColumnDataType type() {
    return type;
  }

  @Override
  public synchronized long read(int[] docs, Vector into, int[] places, long maxBytes) {
    Validate.validState(!closed, "The segment has been released");
    long bytes = 0;
    for (int from = 0; from < docs.length && bytes <= maxBytes; ) {
      int count = Math.min(docs.length - from, blockSize(docs, maxBytes));
      boolean whole = count == docs.length;
      readBlock(
          whole ? docs : Arrays.copyOfRange(docs, from, from + count),
          into,
          whole ? places : Arrays.copyOfRange(places, from, from + count));
      for (int end = from + count; from < end; from++) {
        long value = into instanceof ObjectVector ? ValueSize.of(into.get(places[from])) : 0;
        widestValue = Math.max(widestValue, value);
        bytes += value;
      }
    }
    blocks.pause();
    return bytes;
  }

  /** Pinot computes a block in one go, so its size must be judged from the values seen so far. */
  private int blockSize(int[] docs, long maxBytes) {
    if (docs.length <= UNCHECKED_DOCS) {
      return UNCHECKED_DOCS;
    }
    if (!sampled) {
      sampled = true;
      for (DataSource column : blocks.columns()) {
        widestValue = Math.max(widestValue, sampleSize(column, docs[0]));
      }
    }
    boolean resultSeen =
        blocks.hasRead() || widestValue > 0 || Vector.isPrimitive(type.getStoredType());
    return resultSeen
        ? (int) Math.max(1, Math.min(MAX_DOCS, maxBytes / Math.max(1, widestValue)))
        : UNCHECKED_DOCS;
  }

  private long sampleSize(DataSource column, int doc) {
    if (column.getDataSourceMetadata().getDataType().getStoredType().isFixedWidth()) {
      return 0;
    }
    try (ValueReader reader = ColumnReader.of(column, query, CacheLease.NONE)) {
      return reader == null ? 0 : ValueSize.of(reader.read(new int[] {doc}).get(0));
    }
  }

  private void readBlock(int[] docs, Vector into, int[] places) {
    BlockValSet values = blocks.read(docs);
    if (into instanceof NumberVector numbers) {
      copyNumbers(values, docs.length, numbers.values(), places);
    } else {
      copyObjects(values, docs.length, ((ObjectVector) into).values(), places);
    }
    RoaringBitmap nulls = query.isNullHandlingEnabled() ? values.getNullBitmap() : null;
    if (nulls != null) {
      for (int row : nulls) {
        into.setNull(places[row]);
      }
    }
  }

  private void copyNumbers(BlockValSet values, int count, long[] into, int[] places) {
    switch (type.getStoredType()) {
      case INT -> {
        int[] ints = values.getIntValuesSV();
        for (int i = 0; i < count; i++) {
          into[places[i]] = ints[i];
        }
      }
      case LONG -> {
        long[] longs = values.getLongValuesSV();
        for (int i = 0; i < count; i++) {
          into[places[i]] = longs[i];
        }
      }
      case FLOAT -> {
        float[] floats = values.getFloatValuesSV();
        for (int i = 0; i < count; i++) {
          into[places[i]] = KeyPrefix.ofDouble(floats[i]);
        }
      }
      default -> {
        double[] doubles = values.getDoubleValuesSV();
        for (int i = 0; i < count; i++) {
          into[places[i]] = KeyPrefix.ofDouble(doubles[i]);
        }
      }
    }
  }

  private static void copyObjects(
      BlockValSet values, int count, @Nullable Object[] into, int[] places) {
    RowBasedBlockValueFetcher fetcher = new RowBasedBlockValueFetcher(new BlockValSet[] {values});
    for (int i = 0; i < count; i++) {
      fetcher.getRow(i, into, places[i]);
    }
  }

  @Override
  public synchronized void close() {
    closed = true;
    blocks.close();
  }
}
