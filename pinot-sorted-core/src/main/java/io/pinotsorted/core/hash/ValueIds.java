package io.pinotsorted.core.hash;

import io.pinotsorted.core.vector.DictionaryVector;
import io.pinotsorted.core.vector.NumberRun;
import io.pinotsorted.core.vector.NumberVector;
import io.pinotsorted.core.vector.Vector;
import java.util.List;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/** Numbers the distinct values of one column from 0, as they first appear. Null is one of them. */
final class ValueIds {
  private final LongIds numbers = new LongIds();
  private final ObjectIds objects = new ObjectIds();
  private int nullNumber = KeyTable.ABSENT;

  /** The latest dictionary. Each of its entries is hashed once, however many batches share it. */
  private @Nullable Vector entries;

  /** For null and then each entry, its id plus two, or 0 if that is not known. */
  private int[] ofEntries = {};

  /** Whether some are remembered as absent, which holds only until values are added. */
  private boolean mayLackEntries;

  int size() {
    return numbers.size() + objects.size();
  }

  long bytes() {
    return numbers.bytes() + objects.bytes() + (long) Integer.BYTES * ofEntries.length;
  }

  int[] add(Vector values, int count) {
    entries = mayLackEntries ? null : entries;
    mayLackEntries = false;
    int[] ids = new int[count];
    if (values instanceof NumberVector own) {
      addNumbers(own, ids);
    } else if (values instanceof DictionaryVector dictionary) {
      lookUp(dictionary, ids, objects::add);
    } else {
      objects.add(values, ids);
    }
    return ids;
  }

  int[] add(List<NumberRun> runs, int count) {
    int[] ids = new int[count];
    numbers.addAll(runs, ids);
    return ids;
  }

  int[] find(Vector values, int count) {
    int[] ids = new int[count];
    if (values instanceof NumberVector own) {
      numbers.find(own.values(), count, ids);
      for (int row = 0; own.mayHoldNulls() && row < count; row++) {
        ids[row] = own.isNull(row) ? nullNumber : ids[row];
      }
    } else if (values instanceof DictionaryVector dictionary) {
      lookUp(dictionary, ids, objects::find);
      mayLackEntries = true;
    } else {
      for (int row = 0; row < count; row++) {
        ids[row] = objects.find(values.get(row));
      }
    }
    return ids;
  }

  /** The ids by ascending value, if that takes no sort. */
  int @Nullable [] ascending() {
    return objects.size() == 0 && nullNumber == KeyTable.ABSENT ? numbers.ascending() : null;
  }

  private void addNumbers(NumberVector values, int[] ids) {
    long[] longs = values.values();
    if (!values.mayHoldNulls()) {
      numbers.addAll(List.of(new NumberRun(longs, 0, ids.length)), ids);
      return;
    }
    long[] present = new long[ids.length];
    int count = 0;
    for (int row = 0; row < ids.length; row++) {
      present[count] = longs[row];
      count += values.isNull(row) ? 0 : 1;
    }
    if (count > 0) {
      numbers.expect(List.of(new NumberRun(present, 0, count)));
    }
    for (int from = 0, to = 0; from < ids.length; from = ++to) {
      while (to < ids.length && !values.isNull(to)) {
        to++;
      }
      numbers.add(longs, from, to, ids, 0);
      if (to < ids.length) {
        nullNumber = nullNumber == KeyTable.ABSENT ? numbers.reserve() : nullNumber;
        ids[to] = nullNumber;
      }
    }
  }

  @SuppressWarnings("ReferenceEquality")
  private void lookUp(DictionaryVector values, int[] ids, ToIntFunction<@Nullable Object> idOf) {
    if (values.entries() != entries) {
      entries = values.entries();
      ofEntries = new int[entries.capacity() + 1];
    }
    int[] known = ofEntries;
    int[] places = values.ids();
    for (int row = 0; row < ids.length; row++) {
      int place = places[row] + 1;
      if (known[place] == 0) {
        known[place] = idOf.applyAsInt(values.get(row)) + 2;
      }
      ids[row] = known[place] - 2;
    }
  }
}
