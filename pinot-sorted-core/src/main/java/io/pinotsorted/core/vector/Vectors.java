package io.pinotsorted.core.vector;

import io.pinotsorted.core.vector.DictionaryVector.View;
import it.unimi.dsi.fastutil.objects.Reference2IntLinkedOpenHashMap;
import it.unimi.dsi.fastutil.objects.Reference2IntMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Puts vectors of any kind end to end. */
public final class Vectors {
  private Vectors() {}

  /**
   * The first {@code sizes} values of the parts, end to end. Dictionaries are kept if they are
   * small.
   */
  public static Vector concat(Vector[] parts, int[] sizes, int total) {
    if (Stream.of(parts).allMatch(it -> it instanceof DictionaryVector own && own.isOnes())) {
      return DictionaryVector.ones(total);
    }
    Vector joined =
        Vector.isPrimitive(parts[0].storedType()) ? null : concatIds(parts, sizes, total);
    return joined != null ? joined : copyOf(parts, sizes, total);
  }

  /** As {@link #concat}, but numbers are not copied until they are read. */
  public static Vector chain(Vector[] parts, int[] sizes, int total) {
    return parts.length > 1 && Vector.isPrimitive(parts[0].storedType())
        ? new DictionaryVector(new View(new Chain(parts, sizes, total), null, 0, false), total)
        : concat(parts, sizes, total);
  }

  static Vector copyOf(Vector[] parts, int[] sizes, int total) {
    Vector copy = Vector.allocate(parts[0].storedType(), total);
    for (int part = 0, at = 0; part < parts.length; at += sizes[part++]) {
      DictionaryVector.copyTo(copy, at, DictionaryVector.viewOf(parts[part]), sizes[part]);
    }
    if (copy instanceof ObjectVector objects) {
      objects.copiedFrom(
          Stream.of(parts).map(part -> DictionaryVector.viewOf(part).source()).toList());
    }
    return copy;
  }

  /** Null if the parts' entries together would outnumber their values. */
  private static @Nullable Vector concatIds(Vector[] parts, int[] sizes, int total) {
    View[] views = Stream.of(parts).map(DictionaryVector::viewOf).toArray(View[]::new);
    Reference2IntMap<Vector> starts = new Reference2IntLinkedOpenHashMap<>();
    int numEntries = 0;
    for (View view : views) {
      if (!starts.containsKey(view.entries())) {
        starts.put(view.entries(), numEntries);
        numEntries += view.entries().capacity();
      }
      if (numEntries >= total) {
        return null;
      }
    }
    int[] ids = new int[total];
    boolean padded = false;
    for (int part = 0, at = 0; part < views.length; at += sizes[part++]) {
      View view = views[part];
      int start = starts.getInt(view.entries());
      padded |= view.padded();
      for (int i = 0; i < sizes[part]; i++) {
        int id = view.idAt(i);
        ids[at + i] = id == DictionaryVector.NULL ? DictionaryVector.NULL : start + id;
      }
    }
    Vector entries =
        starts.size() == 1
            ? views[0].entries()
            : Vector.allocate(parts[0].storedType(), numEntries);
    if (starts.size() > 1) {
      starts.forEach((own, start) -> entries.copy(own, 0, start, own.capacity()));
    }
    return new DictionaryVector(new View(entries, ids, 0, padded), total);
  }
}
