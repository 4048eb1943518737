package io.pinotsorted.orderby.narrow;

import io.pinotsorted.core.memory.CacheLease;
import io.pinotsorted.core.memory.Workspace;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.vector.Vector;
import io.pinotsorted.orderby.filter.DocSource;
import io.pinotsorted.orderby.filter.SegmentFilter;
import io.pinotsorted.orderby.read.Positions;
import io.pinotsorted.orderby.read.RowsThatFit;
import io.pinotsorted.orderby.read.ValueReader;
import io.pinotsorted.orderby.segment.SegmentLease;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import org.apache.pinot.common.request.context.ExpressionContext;
import org.apache.pinot.core.query.request.context.QueryContext;
import org.apache.pinot.segment.spi.IndexSegment;
import org.apache.pinot.segment.spi.SegmentContext;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.buffer.MutableRoaringBitmap;

/** Reads a few columns of a query's matching documents, and counts what it has read. */
final class KeyScan {
  private static final int DOCS_AT_ONCE = 4096;

  private final QueryContext query;
  private final Workspace workspace;
  private long docsRead;
  private long entriesScanned;

  /** Takes the values of some ascending documents, and says whether it wants more. */
  @FunctionalInterface
  interface Reader {
    boolean read(int[] docs, Batch values);
  }

  KeyScan(QueryContext query, Workspace workspace) {
    this.query = query;
    this.workspace = workspace;
  }

  /** The same segment, of which a query sees only these documents. */
  static SegmentContext only(IndexSegment segment, MutableRoaringBitmap docs) {
    SegmentContext narrowed = new SegmentContext(segment);
    narrowed.setQueryableDocIdsSnapshot(docs);
    return narrowed;
  }

  Workspace workspace() {
    return workspace;
  }

  long docsRead() {
    return docsRead;
  }

  long entriesScanned() {
    return entriesScanned;
  }

  /** Keeps a segment's data at hand while {@code work} runs. */
  <T> T holding(IndexSegment segment, Supplier<T> work) {
    SegmentLease lease = new SegmentLease(segment, query);
    lease.acquire();
    try {
      return work.get();
    } finally {
      lease.release();
    }
  }

  /** How many documents of a sealed segment match. It reads no key. */
  long count(SegmentContext segment) {
    MutableRoaringBitmap visible = segment.getQueryableDocIdsSnapshot();
    if (query.getFilter() == null && visible != null) {
      return visible.getCardinality();
    }
    SegmentFilter filter = new SegmentFilter(segment, query, query.getFilter());
    if (filter.operator().isResultMatchingAll()) {
      return filter.numDocs();
    }
    long count = 0;
    try (DocSource source = filter.matches(false)) {
      for (int[] docs = source.next(DOCS_AT_ONCE);
          docs.length > 0;
          docs = source.next(DOCS_AT_ONCE)) {
        workspace.checkpoint();
        count += docs.length;
      }
      entriesScanned += source.entriesScanned();
    }
    return count;
  }

  /** Returns whether {@code reader} took all of them. */
  boolean read(SegmentContext segment, List<ExpressionContext> columns, Reader reader) {
    SegmentFilter filter = new SegmentFilter(segment, query, query.getFilter());
    List<ValueReader> values = new ArrayList<>();
    DocSource source = filter.matches(false);
    try {
      for (ExpressionContext column : columns) {
        values.add(ValueReader.of(column, segment.getIndexSegment(), query, CacheLease.NONE));
      }
      RowsThatFit fit = new RowsThatFit();
      for (int[] docs = source.next(DOCS_AT_ONCE);
          docs.length > 0;
          docs = source.next(DOCS_AT_ONCE)) {
        if (!read(docs, values, fit, reader)) {
          return false;
        }
      }
      return true;
    } finally {
      entriesScanned += source.entriesScanned();
      source.close();
      values.forEach(ValueReader::close);
    }
  }

  private boolean read(int[] all, List<ValueReader> columns, RowsThatFit fit, Reader reader) {
    for (int done = 0; done < all.length; ) {
      workspace.checkpoint();
      int from = done;
      Batch batch =
          fit.read(
              all.length - from,
              workspace.batchBytes(),
              (rows, maxBytes) -> batchOf(part(all, from, rows), columns, maxBytes));
      done += batch.size();
      docsRead += batch.size();
      if (!reader.read(part(all, from, batch.size()), batch)) {
        return false;
      }
    }
    return true;
  }

  private static int[] part(int[] docs, int from, int count) {
    return count == docs.length ? docs : Arrays.copyOfRange(docs, from, from + count);
  }

  private static @Nullable Batch batchOf(int[] docs, List<ValueReader> readers, long maxBytes) {
    Vector[] columns = new Vector[readers.size()];
    for (int i = 0; i < columns.length; i++) {
      Vector values = readers.get(i).read(docs, Positions.forwards(docs.length), maxBytes);
      if (values == null) {
        return null;
      }
      columns[i] = values;
    }
    return new Batch(columns, docs.length);
  }
}
