package io.pinotsorted.core.memory;

import io.pinotsorted.core.vector.ValueSize;
import io.pinotsorted.core.vector.Vector;
import it.unimi.dsi.fastutil.objects.Object2IntMap;
import it.unimi.dsi.fastutil.objects.Object2IntOpenHashMap;
import java.util.function.IntFunction;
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
  private static final int ENTRY_BYTES = 32;

  private final CacheLease budget;
  private final Object2IntMap<@Nullable Object> ids = new Object2IntOpenHashMap<>();
  private Vector entries = Vector.allocate(ColumnDataType.STRING, 1);

  TextDictionary(CacheLease budget) {
    this.budget = budget;
    ids.put(null, NULL);
  }

  /** Every text so far, by its id. It is the same vector for as long as none is added. */
  public synchronized Vector entries() {
    if (entries.capacity() < ids.size()) {
      Vector all = Vector.allocate(ColumnDataType.STRING, ids.size());
      ids.forEach((text, id) -> all.set(id, text));
      entries = all;
    }
    return entries;
  }

  /**
   * The id of each of so many texts. Null if they are too many or too long, or the budget is spent.
   */
  public synchronized int @Nullable [] idsOf(int count, IntFunction<String> texts) {
    int[] found = new int[count];
    for (int i = 0; i < count; i++) {
      String text = texts.apply(i);
      found[i] = ids.getInt(text);
      if (found[i] == NULL) {
        if (ids.size() > MOST_TEXTS
            || text.length() > LONGEST_TEXT
            || !budget.tryTake(ENTRY_BYTES + ValueSize.of(text))) {
          return null;
        }
        found[i] = ids.size();
        ids.put(text, found[i]);
      }
    }
    return found;
  }
}
