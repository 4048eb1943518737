package io.pinotsorted.cli.load;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What a changing table has held, kept apart from Pinot. It is not thread-safe: {@link LiveTable}
 * changes it and the server under one lock.
 *
 * <p>Pinot takes no snapshot across segments. So a query may see each segment as it was at any time
 * between the query's start and end, and that is all the slack that an answer gets.
 */
final class History {
  private final Map<Integer, Edition> current = new TreeMap<>();
  private final Map<Integer, Row> latestByKey = new HashMap<>();
  private final boolean upsert;

  /**
   * One way in which a query may have seen a slot.
   *
   * @param must the documents that were visible all along
   * @param may the documents that were visible at some time
   */
  record View(List<Row> rows, BitSet must, BitSet may, boolean dropped) {}

  /** The served slots just before a query. */
  record Start(Map<Integer, Mark> marks) {
    Set<Integer> slots() {
      return marks.keySet();
    }

    List<String> segmentNames() {
      return marks.keySet().stream().map(Segments::name).toList();
    }
  }

  private record Mark(Edition edition, int numRows, BitSet overwritten) {}

  private static final class Edition {
    final List<Row> rows = new ArrayList<>();
    final BitSet overwritten = new BitSet();
    int initialRows;
    boolean dropped;
    @Nullable Edition next;

    View since(int rowsAtStart, BitSet overwrittenAtStart) {
      return new View(
          List.copyOf(rows),
          firstWithout(rowsAtStart, overwritten),
          firstWithout(rows.size(), overwrittenAtStart),
          dropped);
    }
  }

  History(boolean upsert) {
    this.upsert = upsert;
  }

  static boolean anyDropped(Map<Integer, List<View>> views) {
    return views.values().stream().flatMap(List::stream).anyMatch(View::dropped);
  }

  void replace(int slot, List<Row> rows) {
    succeed(slot).initialRows = rows.size();
    rows.forEach(this::append);
  }

  void drop(int slot) {
    succeed(slot).dropped = true;
  }

  void append(Row row) {
    current.get(row.slot()).rows.add(row);
    Row older = upsert ? latestByKey.put(row.pk(), row) : null;
    if (older != null) {
      current.get(older.slot()).overwritten.set(older.doc());
    }
  }

  Start start() {
    Map<Integer, Mark> marks = new TreeMap<>();
    current.forEach(
        (slot, it) -> {
          if (!it.dropped) {
            marks.put(slot, new Mark(it, it.rows.size(), (BitSet) it.overwritten.clone()));
          }
        });
    return new Start(marks);
  }

  Map<Integer, List<View>> since(Start start) {
    Map<Integer, List<View>> views = new TreeMap<>();
    start.marks.forEach(
        (slot, mark) -> {
          List<View> ofSlot = new ArrayList<>();
          ofSlot.add(mark.edition.since(mark.numRows, mark.overwritten));
          for (Edition later = mark.edition.next; later != null; later = later.next) {
            ofSlot.add(later.since(later.initialRows, new BitSet()));
          }
          views.put(slot, ofSlot);
        });
    return views;
  }

  private Edition succeed(int slot) {
    Edition edition = new Edition();
    Edition previous = current.put(slot, edition);
    if (previous != null) {
      previous.next = edition;
    }
    return edition;
  }

  private static BitSet firstWithout(int count, BitSet excluded) {
    BitSet docs = new BitSet();
    docs.set(0, count);
    docs.andNot(excluded);
    return docs;
  }
}
