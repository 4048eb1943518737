package io.pinotsorted.core.order;

import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The order of whole rows under one or more keys. */
public final class KeyOrder implements Comparator<@Nullable Object[]> {
  private final SortKey[] keys;

  public KeyOrder(List<SortKey> keys) {
    if (keys.isEmpty()) {
      throw new IllegalArgumentException("An order needs at least one key");
    }
    this.keys = keys.toArray(new SortKey[0]);
  }

  public List<SortKey> keys() {
    return List.of(keys);
  }

  /** The leading key's {@link SortKey#prefix}: only rows with equal prefixes need comparing. */
  public long prefix(@Nullable Object[] row) {
    return keys[0].prefix(row[keys[0].column()]);
  }

  @Override
  public int compare(@Nullable Object[] a, @Nullable Object[] b) {
    for (SortKey key : keys) {
      int result = key.compare(a[key.column()], b[key.column()]);
      if (result != 0) {
        return result;
      }
    }
    return 0;
  }

  @Override
  public String toString() {
    return keys().toString();
  }
}
