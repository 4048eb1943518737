package io.pinotsorted.core.offset;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** How many of a sender's rows lie in each of some spans of its leading key's prefixes. */
public record RowCounts(List<Span> spans) {
  public static final RowCounts NONE = new RowCounts(List.of());

  /** Both ends are included. Spans may overlap, but each row is counted in only one. */
  public record Span(long first, long last, long rows) {}

  public byte[] toBytes() {
    ByteBuffer bytes = ByteBuffer.allocate(3 * Long.BYTES * spans.size());
    spans.forEach(span -> bytes.putLong(span.first).putLong(span.last).putLong(span.rows));
    return bytes.array();
  }

  public static RowCounts of(byte[] encoded) {
    List<Span> spans = new ArrayList<>();
    for (ByteBuffer bytes = ByteBuffer.wrap(encoded); bytes.hasRemaining(); ) {
      spans.add(new Span(bytes.getLong(), bytes.getLong(), bytes.getLong()));
    }
    return new RowCounts(spans);
  }
}
