package io.pinotsorted.core.stream;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A place in an order: values for its first keys, or for all. With fewer than all, it stands before
 * every row that has those values.
 */
public final class Key {
  /** Before every row. */
  public static final Key START = new Key(new Object[0]);

  private final @Nullable Object[] values;

  private Key(@Nullable Object[] values) {
    this.values = values;
  }

  /** Values of the keys' stored types, in the order's sequence. The array is kept. */
  public static Key of(@Nullable Object... values) {
    return new Key(values);
  }

  public int size() {
    return values.length;
  }

  public @Nullable Object get(int key) {
    return values[key];
  }

  /** The place that the first {@code count} values name, which is no later than this one. */
  public Key first(int count) {
    return count >= values.length ? this : new Key(Arrays.copyOf(values, count));
  }

  @Override
  public String toString() {
    return Arrays.toString(values);
  }
}
