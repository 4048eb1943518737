package io.pinotsorted.orderby.read;

import io.pinotsorted.core.memory.CacheLease;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.pinot.common.request.context.ExpressionContext;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.apache.pinot.core.common.BlockValSet;
import org.apache.pinot.core.common.Operator;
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

/**
 * Reads an expression through Pinot's projection and transforms, as Pinot's own operators get it.
 */
public final class BlockReader implements AutoCloseable {
  private final ExpressionContext expression;
  private final QueryContext query;
  private final GivenDocs given = new GivenDocs();
  private final Map<String, DataSource> sources = new HashMap<>();
  private final ChunkLease chunks;
  private final ColumnDataType type;
  private @Nullable ProjectionOperator projection;
  private @Nullable TransformOperator transform;
  private int largestBlock;

  public BlockReader(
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

  ColumnDataType type() {
    return type;
  }

  Collection<DataSource> columns() {
    return sources.values();
  }

  boolean hasRead() {
    return largestBlock > 0;
  }

  /**
   * At most {@link ValueReader#MAX_DOCS} ascending documents. Values load lazily, until the next
   * call.
   */
  public BlockValSet read(int[] docs) {
    given.docs = docs;
    return transformFor(docs.length).nextBlock().getBlockValueSet(expression);
  }

  /** Frees Pinot's buffers until the next read, unless the budget has room for them. */
  public void pause() {
    if (!chunks.tryHold()) {
      closeProjection();
    }
  }

  @Override
  public void close() {
    chunks.release();
    closeProjection();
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
