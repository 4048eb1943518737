package io.pinotsorted.orderby.read;

import org.apache.pinot.core.query.request.context.QueryContext;
import org.apache.pinot.segment.spi.datasource.DataSource;
import org.apache.pinot.segment.spi.index.reader.NullValueVectorReader;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.buffer.ImmutableRoaringBitmap;

/** The documents in which a query sees a column as null. */
public final class NullDocs {
  private NullDocs() {}

  /** Null if there are none. A consuming segment gives those that it has now. */
  public static @Nullable ImmutableRoaringBitmap of(DataSource column, QueryContext query) {
    NullValueVectorReader nulls =
        query.isNullHandlingEnabled() ? column.getNullValueVector() : null;
    ImmutableRoaringBitmap docs = nulls == null ? null : nulls.getNullBitmap();
    return docs == null || docs.isEmpty() ? null : docs;
  }
}
