package io.pinotsorted.orderby.read;

import io.pinotsorted.core.order.KeyPrefix;
import io.pinotsorted.core.vector.NumberVector;
import io.pinotsorted.core.vector.ObjectVector;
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
  private final ExpressionContext expression;
  private final QueryContext query;
  private final GivenDocs given = new GivenDocs();
  private final Map<String, DataSource> sources = new HashMap<>();
  private final ChunkLease chunks;
  private final ColumnDataType type;
  private @Nullable ProjectionOperator projection;
  private @Nullable TransformOperator transform;
  private int largestBlock;
  private boolean closed;

  ExpressionReader(
      ExpressionContext expression, IndexSegment segment, QueryContext query, CacheBudget budget) {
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
  public synchronized void read(int[] docs, Vector into, int offset) {
    Validate.validState(!closed, "The segment has been released");
    for (int from = 0; from < docs.length; from += MAX_DOCS) {
      int to = Math.min(from + MAX_DOCS, docs.length);
      readBlock(
          to - from == docs.length ? docs : Arrays.copyOfRange(docs, from, to),
          into,
          offset + from);
    }
    if (!chunks.tryHold()) {
      closeProjection();
    }
  }

  private void readBlock(int[] docs, Vector into, int offset) {
    given.docs = docs;
    BlockValSet values = transformFor(docs.length).nextBlock().getBlockValueSet(expression);
    if (into instanceof NumberVector numbers) {
      copyNumbers(values, docs.length, numbers.values(), offset);
    } else {
      copyObjects(values, docs.length, ((ObjectVector) into).values(), offset);
    }
    RoaringBitmap nulls = query.isNullHandlingEnabled() ? values.getNullBitmap() : null;
    if (nulls != null) {
      for (int row : nulls) {
        into.setNull(offset + row);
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

  private void copyNumbers(BlockValSet values, int count, long[] into, int offset) {
    switch (type.getStoredType()) {
      case INT -> {
        int[] ints = values.getIntValuesSV();
        for (int i = 0; i < count; i++) {
          into[offset + i] = ints[i];
        }
      }
      case LONG -> System.arraycopy(values.getLongValuesSV(), 0, into, offset, count);
      case FLOAT -> {
        float[] floats = values.getFloatValuesSV();
        for (int i = 0; i < count; i++) {
          into[offset + i] = KeyPrefix.ofDouble(floats[i]);
        }
      }
      default -> {
        double[] doubles = values.getDoubleValuesSV();
        for (int i = 0; i < count; i++) {
          into[offset + i] = KeyPrefix.ofDouble(doubles[i]);
        }
      }
    }
  }

  private static void copyObjects(
      BlockValSet values, int count, @Nullable Object[] into, int offset) {
    RowBasedBlockValueFetcher fetcher = new RowBasedBlockValueFetcher(new BlockValSet[] {values});
    for (int i = 0; i < count; i++) {
      fetcher.getRow(i, into, offset + i);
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
