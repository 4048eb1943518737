package io.pinotsorted.core.group;

import io.pinotsorted.core.hash.KeyTable;
import io.pinotsorted.core.stream.Batch;

/** Keys in any order. */
public final class HashedGroupKeys extends GroupKeys {
  private final int numKeys;
  private KeyTable table;

  public HashedGroupKeys(int numKeys) {
    super(numKeys);
    this.numKeys = numKeys;
    this.table = new KeyTable(numKeys);
  }

  @Override
  int[] number(Batch batch) {
    return table.add(batch);
  }

  @Override
  int sizeAfter(int[] groups) {
    return table.size();
  }

  @Override
  public long bytes() {
    return super.bytes() + table.bytes();
  }

  /** Only all of them can be taken. */
  @Override
  public Batch take(int count) {
    table = new KeyTable(numKeys);
    return super.take(count);
  }
}
