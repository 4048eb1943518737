package io.pinotsorted.core.vector;

import java.util.ArrayList;
import java.util.List;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.jspecify.annotations.Nullable;

/** The numbers of several vectors, end to end. They stay where they are until one is asked for. */
final class Chain implements Entries {
  private final ColumnDataType storedType;
  private final int[] sizes;
  private final int total;

  /** Just the copy, once there is one. Threads that race to make it make equal ones. */
  private volatile Vector[] parts;

  /** There are at least two parts. */
  Chain(Vector[] parts, int[] sizes, int total) {
    this.storedType = parts[0].storedType();
    this.parts = parts.clone();
    this.sizes = sizes;
    this.total = total;
  }

  @Override
  public ColumnDataType storedType() {
    return storedType;
  }

  @Override
  public int capacity() {
    return total;
  }

  Vector whole() {
    Vector[] known = parts;
    if (known.length > 1) {
      known = new Vector[] {Vectors.copyOf(known, sizes, total)};
      parts = known;
    }
    return known[0];
  }

  /** Null unless every part is a run. */
  @Nullable List<NumberRun> runs() {
    Vector[] known = parts;
    List<NumberRun> runs = new ArrayList<>();
    for (int i = 0; i < known.length; i++) {
      NumberRun run = DictionaryVector.runOf(known[i], known.length == 1 ? total : sizes[i]);
      if (run == null) {
        return null;
      }
      runs.add(run);
    }
    return runs;
  }
}
