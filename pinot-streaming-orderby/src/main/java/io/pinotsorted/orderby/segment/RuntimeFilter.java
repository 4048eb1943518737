package io.pinotsorted.orderby.segment;

import io.pinotsorted.core.config.Costs;
import io.pinotsorted.core.hash.KeyTable;
import io.pinotsorted.core.memory.Workspace;
import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.KeyRanges;
import io.pinotsorted.core.vector.Vector;
import io.pinotsorted.orderby.filter.DocSource;
import io.pinotsorted.orderby.filter.KeyListFilter;
import io.pinotsorted.orderby.read.Positions;
import io.pinotsorted.orderby.read.ValueReader;
import java.util.Arrays;
import org.apache.pinot.common.request.context.ExpressionContext;
import org.apache.pinot.common.request.context.FilterContext;
import org.apache.pinot.core.query.request.context.QueryContext;
import org.apache.pinot.segment.spi.IndexSegment;
import org.apache.pinot.segment.spi.datasource.DataSource;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.jspecify.annotations.Nullable;

/**
 * The values of one column that a join can match, for all of a query's segments. A segment that has
 * an index on that column looks a few values up in it. Any other reads the column first, and drops
 * documents before their other columns are read.
 */
final class RuntimeFilter {
  /** After so many documents, a filter that passes nearly all is given up. */
  private static final int TRIAL_DOCS = 20_000;

  private static final double NEARLY_ALL = 0.8;

  private final ExpressionContext column;
  private final KeyRanges values;
  private final KeyListFilter asList = new KeyListFilter();
  private final KeyTable table = new KeyTable(1);

  /** The values are single ones, and none is null. */
  RuntimeFilter(ExpressionContext column, KeyRanges values) {
    this.column = column;
    this.values = values;
    if (values.size() > 0) {
      table.add(values.toBatch());
    }
  }

  ExpressionContext column() {
    return column;
  }

  /** {@code own}, with the values too if the segment is to look them up. */
  @Nullable FilterContext narrow(
      @Nullable FilterContext own, IndexSegment segment, QueryContext query) {
    DataSource indexed = indexed(segment, query);
    return indexed == null
        ? own
        : asList.narrow(
            own, column, indexed.getDataSourceMetadata().getDataType().getStoredType(), values);
  }

  /** The documents whose values can match, unless {@link #narrow} has seen to that. */
  DocSource apply(
      DocSource docs,
      ValueReader reader,
      IndexSegment segment,
      QueryContext query,
      Workspace workspace) {
    DataType type =
        reader.type().isArray() ? DataType.UNKNOWN : reader.type().getStoredType().toDataType();
    // One value stands for all decimals that tie with it, which a hash table tells apart by scale.
    return indexed(segment, query) != null
            || type == DataType.BIG_DECIMAL
            || SortKey.widen(type) != values.key().storedType()
        ? docs
        : new Filtered(docs, reader, workspace);
  }

  private @Nullable DataSource indexed(IndexSegment segment, QueryContext query) {
    DataSource source =
        column.getIdentifier() == null
            ? null
            : segment.getDataSource(column.getIdentifier(), query.getSchema());
    return source != null
            && (source.getDataSourceMetadata().isSorted() || source.getInvertedIndex() != null)
            && values.size() * Costs.SEEK < source.getDataSourceMetadata().getNumDocs() * Costs.HASH
        ? source
        : null;
  }

  private final class Filtered implements DocSource {
    private final DocSource docs;
    private final ValueReader reader;
    private final Workspace workspace;
    private long tried;
    private long passed;

    Filtered(DocSource docs, ValueReader reader, Workspace workspace) {
      this.docs = docs;
      this.reader = reader;
      this.workspace = workspace;
    }

    @Override
    public int[] next(int max) {
      while (true) {
        workspace.checkpoint();
        int[] candidates = docs.next(max);
        Vector keys =
            candidates.length == 0 || (tried > TRIAL_DOCS && passed > NEARLY_ALL * tried)
                ? null
                : reader.read(
                    candidates, Positions.forwards(candidates.length), workspace.batchBytes());
        if (keys == null) {
          return candidates;
        }
        int[] kept = table.find(new Batch(new Vector[] {keys}, candidates.length));
        int count = 0;
        for (int i = 0; i < kept.length; i++) {
          int found = ~kept[i] >>> 31;
          kept[count] = candidates[i];
          count += found;
        }
        tried += candidates.length;
        passed += count;
        if (count > 0) {
          return Arrays.copyOf(kept, count);
        }
      }
    }

    @Override
    public void skipTo(int doc) {
      docs.skipTo(doc);
    }

    @Override
    public long entriesScanned() {
      return docs.entriesScanned() + tried;
    }

    @Override
    public void close() {
      docs.close();
    }
  }
}
