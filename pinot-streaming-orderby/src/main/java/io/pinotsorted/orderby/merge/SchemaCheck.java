package io.pinotsorted.orderby.merge;

import io.pinotsorted.core.error.SortedError;
import java.util.Objects;
import org.apache.pinot.common.utils.DataSchema;
import org.apache.pinot.segment.spi.IndexSegment;
import org.apache.pinot.spi.exception.QueryErrorMessage;
import org.jspecify.annotations.Nullable;

/** Holds every segment to the schema of the first, which differ while a table is being reloaded. */
final class SchemaCheck {
  private @Nullable DataSchema schema;
  private @Nullable String firstMismatch;
  private int numDropped;

  /** Known once a segment has been offered. */
  DataSchema schema() {
    return Objects.requireNonNull(schema);
  }

  boolean accepts(IndexSegment segment, DataSchema offered) {
    if (schema == null) {
      schema = offered;
    } else if (!schema.equals(offered)) {
      drop(segment, "has columns " + offered + " where others have " + schema);
      return false;
    }
    return true;
  }

  void drop(IndexSegment segment, String difference) {
    if (numDropped++ == 0) {
      firstMismatch = segment.getSegmentName() + " " + difference;
    }
  }

  @Nullable QueryErrorMessage error() {
    if (firstMismatch == null) {
      return null;
    }
    SortedError code = SortedError.SORTED_SCHEMA_MISMATCH;
    return QueryErrorMessage.safeMsg(
        code.pinotCode(),
        code.message(
            "the rows of %d segment(s) are left out; %s. Reload the table's segments"
                .formatted(numDropped, firstMismatch)));
  }
}
