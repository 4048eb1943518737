package io.pinotsorted.join.algorithm;

import io.pinotsorted.core.stream.BlockStream;
import java.util.List;

/**
 * One side of a join.
 *
 * <p>A row longer than {@code width} is a watermark: it moves the input forward in its order, and
 * is never emitted. Its equality keys must equal those of no real row on either side.
 *
 * @param name what an error calls it
 * @param columns the names of the columns in its rows
 */
public record JoinInput(String name, List<String> columns, BlockStream blocks) {
  public int width() {
    return columns.size();
  }
}
