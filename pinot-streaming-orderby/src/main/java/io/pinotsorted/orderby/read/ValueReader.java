package io.pinotsorted.orderby.read;

import static java.util.Objects.requireNonNull;

import io.pinotsorted.core.memory.CacheLease;
import io.pinotsorted.core.memory.TextDictionary;
import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.core.vector.NumberVector;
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
      ExpressionContext expression, IndexSegment segment, QueryContext query, CacheLease caches) {
    if (expression.getType() == ExpressionContext.Type.IDENTIFIER) {
      DataSource column = segment.getDataSource(expression.getIdentifier(), query.getSchema());
      ValueReader direct = ColumnReader.of(column, query, caches);
      if (direct != null) {
        return direct;
      }
    }
    return new ExpressionReader(expression, segment, query, caches);
  }

  ColumnDataType type();

  /**
   * Writes the value of {@code docs[i]} to {@code into} at {@code places[i]}. Returns the bytes of
   * the objects among them. If that is over {@code maxBytes}, it may have stopped early.
   */
  long read(int[] docs, Vector into, int[] places, long maxBytes);

  /** Null if the objects take over {@code maxBytes}. */
  default @Nullable Vector read(int[] docs, int[] places, long maxBytes) {
    Vector values = Vector.allocate(type().getStoredType(), docs.length);
    return read(docs, values, places, maxBytes) > maxBytes ? null : values;
  }

  default Vector read(int[] docs) {
    return requireNonNull(read(docs, Positions.forwards(docs.length), Long.MAX_VALUE));
  }

  /** Whether it has {@link #readNumbers}. */
  default boolean readsNumbers() {
    return false;
  }

  /** Writes the values of the first documents end to end, from {@code at}. */
  default void readNumbers(int[] docs, int count, NumberVector into, int at) {
    throw new IllegalStateException("The column is not read in this way");
  }

  /** The dictionary in which it can give ids in place of texts, once that has come to pay. */
  default @Nullable TextDictionary sharedDictionary() {
    return null;
  }

  /** As {@link #read(int[], Vector, int[], long)}, once there is a {@link #sharedDictionary}. */
  default void readSharedIds(int[] docs, int count, int[] into, int[] places, int at) {
    throw new IllegalStateException("The column has no shared dictionary");
  }

  /** Stand-ins that order as the values do within this segment, and may be cheaper to read. */
  default @Nullable Vector readRanks(int[] docs, int[] places, long maxBytes) {
    return read(docs, places, maxBytes);
  }

  /** The key that orders ranks as {@code key} orders values. */
  default SortKey rankKey(SortKey key) {
    return key;
  }

  /**
   * The values for the first {@code count} of these ranks, or null if they take over {@code
   * maxBytes}.
   */
  default @Nullable Vector valuesOf(Vector ranks, int count, long maxBytes) {
    return ranks;
  }

  /** No rank whose value comes at or before {@code value} has a greater prefix than this. */
  default long lastRankPrefix(SortKey key, @Nullable Object value) {
    return key.prefix(value);
  }

  /**
   * Drops documents whose ranks have greater prefixes than {@code last}, if that is quicker than
   * reading them.
   */
  default int[] prune(int[] docs, SortKey key, long last) {
    return docs;
  }

  /**
   * In a sorted column, how many documents come before {@code value} in the key's direction. It may
   * say fewer. Nulls count as the placeholders that are stored for them.
   *
   * @param known so many are known to have had their turn
   */
  default int docsBefore(SortKey key, Object value, int known, int numDocs) {
    return known;
  }

  @Override
  void close();
}
