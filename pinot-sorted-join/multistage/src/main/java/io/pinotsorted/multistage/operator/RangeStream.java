package io.pinotsorted.multistage.operator;

import io.pinotsorted.core.stream.BlockStream;
import io.pinotsorted.multistage.protocol.RowRange;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A range of another stream's rows, in blocks no larger than a given size. */
final class RangeStream implements BlockStream {
  private final BlockStream input;
  private final RowRange range;
  private final int blockSize;
  private List<@Nullable Object[]> block = List.of();
  private int used;
  private long position;

  RangeStream(BlockStream input, RowRange range, int blockSize) {
    this.input = input;
    this.range = range;
    this.blockSize = blockSize;
  }

  @Override
  public @Nullable List<@Nullable Object[]> next() {
    while (position < range.end()) {
      int available = block.size() - used;
      if (available == 0) {
        List<@Nullable Object[]> next = input.next();
        if (next == null) {
          return null;
        }
        block = next;
        used = 0;
      } else if (position < range.start()) {
        advance(Math.min(available, range.start() - position));
      } else {
        int from = used;
        advance(Math.min(Math.min(available, blockSize), range.end() - position));
        return used - from == block.size() ? block : block.subList(from, used);
      }
    }
    return null;
  }

  @Override
  public void close() {
    position = range.end();
    input.close();
  }

  private void advance(long rows) {
    used += (int) rows;
    position += rows;
  }
}
