package io.pinotsorted.core.memory;

import io.pinotsorted.core.vector.ValueSize;
import io.pinotsorted.core.vector.Vector;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.jspecify.annotations.Nullable;

/**
 * The texts of one column, for all of a query's segments. Segments mostly have the same few, so
 * with ids of one dictionary their rows can be mixed and still be hashed and sent once a text.
 * Thread-safe.
 */
public final class TextDictionary {
  /** The id of null. */
  public static final int NULL = 0;

  public static final int MOST_TEXTS = 8192;
  private static final int LONGEST_TEXT = 128;
  private static final int ENTRY_BYTES = 64;

  private final CacheLease budget;
  private final Map<String, Entry> known = new ConcurrentHashMap<>();
  private Vector entries = Vector.allocate(ColumnDataType.STRING, 1);

  /** The one copy of a text that all segments use. */
  public record Entry(int id, String text) {}

  TextDictionary(CacheLease budget) {
    this.budget = budget;
  }

  /** Every text so far, by its id. It is the same vector for as long as none is added. */
  public synchronized Vector entries() {
    if (entries.capacity() <= known.size()) {
      Vector all = Vector.allocate(ColumnDataType.STRING, known.size() + 1);
      known.values().forEach(entry -> all.set(entry.id, entry.text));
      entries = all;
    }
    return entries;
  }

  /** Null if the text is too long, or there are too many, or the budget is spent. */
  public @Nullable Entry entryOf(String text) {
    Entry entry = known.get(text);
    return entry != null ? entry : add(text);
  }

  private synchronized @Nullable Entry add(String text) {
    if (!known.containsKey(text)
        && known.size() < MOST_TEXTS
        && text.length() <= LONGEST_TEXT
        && budget.tryTake(ENTRY_BYTES + ValueSize.of(text))) {
      known.put(text, new Entry(known.size() + 1, text));
    }
    return known.get(text);
  }
}
