package io.pinotsorted.core.offset;

import io.pinotsorted.core.offset.RowCounts.Span;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The receiver's half of a deep {@code OFFSET}. Its senders count their rows, first by segment and
 * then ever more finely about the page, until few are left between a known count and the page.
 *
 * <pre>
 *   sender a   ├─ 900 ─┤├─ 900 ─┤├─ 900 ─┤       Row 2,000 lies in the marked bounds. The
 *   sender b      ├─ 800 ─┤  ├─ 800 ─┤           next counts are of those alone.
 *                       └──────────┘
 * </pre>
 */
public final class OffsetSearch {
  /** So few are sent sooner than they are counted again. */
  private static final int FEW_ROWS = 1024;

  private static final int MOST_ROUNDS = 5;

  /** All of a receiver's senders. */
  public interface Senders {
    /** Waits for the next counts of each. Empty if one cannot count, and sends its rows instead. */
    Optional<List<RowCounts>> counts();

    void tell(PageBounds bounds);
  }

  private OffsetSearch() {}

  /** Has the senders leave out some of the first {@code offset} rows, and returns how many. */
  public static long skip(Senders senders, long offset) {
    for (int round = 1; ; round++) {
      Optional<List<RowCounts>> counts = senders.counts();
      if (counts.isEmpty()) {
        senders.tell(PageBounds.FROM_THE_START);
        return 0;
      }
      List<Span> spans =
          counts.get().stream()
              .flatMap(it -> it.spans().stream())
              .sorted(Comparator.comparingLong(Span::first))
              .toList();
      Cut cut = lastCut(spans, offset);
      PageBounds bounds = boundsOfRow(spans, offset);
      if (bounds == null
          || offset - cut.rowsBefore <= FEW_ROWS
          || (round > 1 && bounds.first() == bounds.last())
          || round == MOST_ROUNDS) {
        senders.tell(PageBounds.from(cut.prefix));
        return cut.rowsBefore;
      }
      senders.tell(bounds);
    }
  }

  /** A prefix that lies inside no span, so that the rows below it are known exactly. */
  private record Cut(long prefix, long rowsBefore) {}

  private static Cut lastCut(List<Span> spans, long offset) {
    Cut cut = new Cut(Long.MIN_VALUE, 0);
    long rows = 0;
    long reached = Long.MIN_VALUE;
    for (Span span : spans) {
      if (span.first() > reached) {
        cut = new Cut(span.first(), rows);
      }
      rows += span.rows();
      reached = Math.max(reached, span.last());
      if (rows > offset) {
        return cut;
      }
    }
    return reached == Long.MAX_VALUE ? cut : new Cut(reached + 1, rows);
  }

  /** Null if there are not so many rows. */
  private static @Nullable PageBounds boundsOfRow(List<Span> spans, long row) {
    Span starting = passing(spans, row);
    Span ending =
        passing(spans.stream().sorted(Comparator.comparingLong(Span::last)).toList(), row);
    return starting == null || ending == null
        ? null
        : new PageBounds(starting.first(), ending.last(), false);
  }

  /** The span with which their sum passes {@code rows}. */
  private static @Nullable Span passing(List<Span> spans, long rows) {
    long sum = 0;
    for (Span span : spans) {
      sum += span.rows();
      if (sum > rows) {
        return span;
      }
    }
    return null;
  }
}
