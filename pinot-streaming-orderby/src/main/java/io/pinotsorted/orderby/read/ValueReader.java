package io.pinotsorted.orderby.read;

import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.core.vector.Vector;
import org.apache.pinot.common.request.context.ExpressionContext;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.apache.pinot.core.plan.DocIdSetPlanNode;
import org.apache.pinot.core.query.request.context.QueryContext;
import org.apache.pinot.segment.spi.IndexSegment;
import org.apache.pinot.segment.spi.datasource.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * Reads one output column of one segment. Document ids must ascend, and may be any number. Any
 * thread may read, but none after {@link #close}: that frees direct memory.
 */
public interface ValueReader extends AutoCloseable {
  /** The size of the buffers inside Pinot's readers. */
  int MAX_DOCS = DocIdSetPlanNode.MAX_DOC_PER_CALL;

  static ValueReader of(
      ExpressionContext expression, IndexSegment segment, QueryContext query, CacheBudget budget) {
    if (expression.getType() == ExpressionContext.Type.IDENTIFIER) {
      DataSource column = segment.getDataSource(expression.getIdentifier(), query.getSchema());
      if (ColumnReader.canRead(column)) {
        return new ColumnReader<>(column, column.getForwardIndex(), query, budget);
      }
    }
    return new ExpressionReader(expression, segment, query, budget);
  }

  ColumnDataType type();

  /** Writes the documents' values to {@code into}, from {@code offset} on. */
  void read(int[] docs, Vector into, int offset);

  default Vector read(int[] docs) {
    Vector values = Vector.allocate(type().getStoredType(), docs.length);
    read(docs, values, 0);
    return values;
  }

  /** Stand-ins that order as the values do within this segment, and may be cheaper to read. */
  default Vector readRanks(int[] docs) {
    return read(docs);
  }

  /** The values for which {@link #readRanks} gave these stand-ins, in any order. */
  default Vector valuesOf(Vector ranks) {
    return ranks;
  }

  /** No rank whose value comes at or before {@code value} has a greater prefix than this. */
  default long lastRankPrefix(SortKey key, @Nullable Object value) {
    return key.prefix(value);
  }

  @Override
  void close();
}
