package io.pinotsorted.multistage.operator;

import io.pinotsorted.core.stream.BlockStream;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reports the last row of each block once its reader, by asking for more, is done with it. */
final class ProgressStream implements BlockStream {
  private final BlockStream input;
  private final Consumer<@Nullable Object[]> onPassed;
  private @Nullable Object @Nullable [] lastRow;

  ProgressStream(BlockStream input, Consumer<@Nullable Object[]> onPassed) {
    this.input = input;
    this.onPassed = onPassed;
  }

  @Override
  public @Nullable List<@Nullable Object[]> next() {
    if (lastRow != null) {
      onPassed.accept(lastRow);
    }
    List<@Nullable Object[]> block = input.next();
    lastRow = block == null || block.isEmpty() ? null : block.get(block.size() - 1);
    return block;
  }

  @Override
  public void close() {
    input.close();
  }
}
