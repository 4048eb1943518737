package io.pinotsorted.client.run;

import io.pinotsorted.core.stream.BlockStream;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Applies OFFSET and LIMIT. */
final class Page implements BlockStream {
  private final BlockStream rows;
  private final Runnable confirm;
  private long toSkip;
  private long toTake;

  /** {@code confirm} runs before the end is reported, and throws if rows may have been missed. */
  Page(BlockStream rows, long offset, long limit, Runnable confirm) {
    this.rows = rows;
    this.toSkip = offset;
    this.toTake = limit;
    this.confirm = confirm;
  }

  @Override
  public @Nullable List<@Nullable Object[]> next() {
    List<@Nullable Object[]> block = toTake == 0 ? null : rows.next();
    if (block == null) {
      confirm.run();
      return null;
    }
    int skipped = (int) Math.min(toSkip, block.size());
    int taken = (int) Math.min(toTake, block.size() - skipped);
    toSkip -= skipped;
    toTake -= taken;
    return block.subList(skipped, skipped + taken);
  }

  @Override
  public void close() {
    rows.close();
  }
}
