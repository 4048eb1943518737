package io.pinotsorted.orderby.read;

import io.pinotsorted.core.memory.CacheLease;
import io.pinotsorted.core.order.KeyPrefix;
import io.pinotsorted.core.vector.NumberVector;
import io.pinotsorted.core.vector.ObjectVector;
import io.pinotsorted.core.vector.ValueSize;
import io.pinotsorted.core.vector.Vector;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.commons.lang3.Validate;
import org.apache.pinot.common.request.context.ExpressionContext;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.apache.pinot.core.common.BlockValSet;
import org.apache.pinot.core.common.Operator;
import org.apache.pinot.core.common.RowBasedBlockValueFetcher;
import org.apache.pinot.core.operator.BaseDocIdSetOperator;
import org.apache.pinot.core.operator.ColumnContext;
import org.apache.pinot.core.operator.ProjectionOperator;
import org.apache.pinot.core.operator.ProjectionOperatorUtils;
import org.apache.pinot.core.operator.blocks.DocIdSetBlock;
import org.apache.pinot.core.operator.transform.TransformOperator;
import org.apache.pinot.core.query.request.context.QueryContext;
import org.apache.pinot.segment.spi.IndexSegment;
import org.apache.pinot.segment.spi.datasource.DataSource;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** Reads through Pinot's projection and transforms: expressions, multi-value columns and maps. */
final class ExpressionReader implements ValueReader {
  private static final int UNCHECKED_DOCS = 16;

  private final ExpressionContext expression;
  private final QueryContext query;
  private final GivenDocs given = new GivenDocs();
  private final Map<String, DataSource> sources = new HashMap<>();
  private final ChunkLease chunks;
  private final ColumnDataType type;
  private @Nullable ProjectionOperator projection;
  private @Nullable TransformOperator transform;
  private int largestBlock;
  private boolean sampled;
  private long widestValue;
  private boolean closed;

  ExpressionReader(
      ExpressionContext expression, IndexSegment segment, QueryContext query, CacheLease budget) {
    this.expression = expression;
    this.query = query;
    Set<String> columns = new HashSet<>();
    expression.getColumns(columns);
    columns.forEach(
        column -> sources.put(column, segment.getDataSource(column, query.getSchema())));
    chunks = new ChunkLease(sources.values(), budget);
    ColumnContext result = transformFor(0).getResultColumnContext(expression);
    type = ColumnDataType.fromDataType(result.getDataType(), result.isSingleValue());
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
    if (!chunks.tryHold()) {
      closeProjection();
    }
    return bytes;
  }

  /** Pinot computes a block in one go, so its size must be judged from the values seen so far. */
  private int blockSize(int[] docs, long maxBytes) {
    if (docs.length <= UNCHECKED_DOCS) {
      return UNCHECKED_DOCS;
    }
    if (!sampled) {
      sampled = true;
      for (DataSource column : sources.values()) {
        widestValue = Math.max(widestValue, sampleSize(column, docs[0]));
      }
    }
    boolean resultSeen =
        largestBlock > 0 || widestValue > 0 || Vector.isPrimitive(type.getStoredType());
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
    given.docs = docs;
    BlockValSet values = transformFor(docs.length).nextBlock().getBlockValueSet(expression);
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

  private TransformOperator transformFor(int numDocs) {
    if (projection == null) {
      projection = ProjectionOperatorUtils.getProjectionOperator(sources, given, query);
    }
    // Pinot's own first block is its largest, so clpEncodedVarsMatch sizes its buffer only once.
    if (transform == null || (numDocs > largestBlock && largestBlock > 0)) {
      transform = new TransformOperator(query, projection, List.of(expression));
    }
    largestBlock = Math.max(largestBlock, numDocs);
    return transform;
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
    chunks.release();
    closeProjection();
  }

  private void closeProjection() {
    if (projection != null) {
      projection.close();
    }
    projection = null;
    transform = null;
    largestBlock = 0;
  }

  /** Feeds the projection. It never reports an end, at which the projection would close itself. */
  private static final class GivenDocs extends BaseDocIdSetOperator {
    private int[] docs = {};

    @Override
    protected DocIdSetBlock getNextBlock() {
      return new DocIdSetBlock(docs, docs.length);
    }

    @Override
    public boolean isCompatibleWith(DocIdOrder order) {
      return order == DocIdOrder.ASC;
    }

    @Override
    public BaseDocIdSetOperator withOrder(DocIdOrder order) {
      throw new UnsupportedOperationException("The documents are given in ascending order");
    }

    @Override
    public List<Operator<?>> getChildOperators() {
      return List.of();
    }

    @Override
    public String toExplainString() {
      return "DOC_ID_SET";
    }
  }
}
