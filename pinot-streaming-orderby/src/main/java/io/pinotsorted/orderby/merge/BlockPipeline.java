package io.pinotsorted.orderby.merge;

import io.pinotsorted.orderby.segment.StreamingSelectionOrderByOperator;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import org.apache.pinot.common.utils.DataSchema;
import org.apache.pinot.core.operator.blocks.results.SelectionResultsBlock;
import org.apache.pinot.core.query.request.context.QueryContext;
import org.apache.pinot.spi.query.QueryThreadContext;
import org.jspecify.annotations.Nullable;

/**
 * Turns the merge's picks into blocks, in order. The first blocks are small and made one at a time,
 * for a reader who stops early. After them the merge runs a few blocks ahead while helpers gather.
 */
final class BlockPipeline {
  private static final int FIRST_BLOCK = 256;
  private static final int BLOCKS_MADE_ALONE = 2;
  private static final int MOST_BLOCKS_AHEAD = 8;

  /** Wide rows get fewer blocks ahead, so that those in flight stay small. */
  private static final int VALUES_AHEAD = 400_000;

  private final QueryContext query;
  private final int blockSize;
  private final BlockFormat format;
  private final SchemaCheck schemas;
  private final WorkerPool helpers;
  private final FrontierMerge merge;
  private final Deque<Gathering> ahead = new ArrayDeque<>();
  private int nextSize = FIRST_BLOCK;
  private int blocksMade;

  private record Gathering(Picks picks, WorkerPool.Task<SelectionResultsBlock> task) {}

  BlockPipeline(
      MergeSpec spec,
      List<StreamingSelectionOrderByOperator> leaves,
      BlockFormat format,
      SchemaCheck schemas,
      WorkerPool helpers) {
    this.query = spec.query();
    this.blockSize = spec.blockSize();
    this.format = format;
    this.schemas = schemas;
    this.helpers = helpers;
    this.merge = new FrontierMerge(leaves, query, blockSize, schemas, helpers);
  }

  /** The next block, or null at the end. The first may be empty, but it always comes. */
  @Nullable SelectionResultsBlock next() {
    if (blocksMade < BLOCKS_MADE_ALONE || helpers.maxWorkers() == 0) {
      if (merge.isDone()) {
        return null;
      }
      Picks picks = pick();
      return finish(picks, gatherer(picks).get());
    }
    while (ahead.size() < blocksAhead() && !merge.isDone()) {
      Picks picks = pick();
      ahead.add(new Gathering(picks, helpers.start(gatherer(picks))));
    }
    Gathering first = ahead.poll();
    return first == null ? null : finish(first.picks(), helpers.join(first.task()));
  }

  private int blocksAhead() {
    long affordable = VALUES_AHEAD / ((long) blockSize * schemas.schema().size());
    int useful = Math.min(2 * helpers.maxWorkers() + 1, MOST_BLOCKS_AHEAD);
    return (int) Math.max(2, Math.min(useful, affordable));
  }

  private Picks pick() {
    checkQuery();
    int size = Math.min(nextSize, blockSize);
    // A multi-stage query has about ten blocks on their way before a limit above can stop it.
    long grown =
        format == BlockFormat.ROWS && query.getLimit() == Integer.MAX_VALUE
            ? size + size / 4L
            : 4L * size;
    nextSize = (int) Math.min(grown, blockSize);
    return merge.pick(size);
  }

  private Supplier<SelectionResultsBlock> gatherer(Picks picks) {
    DataSchema schema = schemas.schema();
    int numKeys = Objects.requireNonNull(query.getOrderByExpressions()).size();
    return () -> {
      checkQuery();
      return format.build(picks.gather(schema, numKeys), query);
    };
  }

  private SelectionResultsBlock finish(Picks picks, SelectionResultsBlock block) {
    picks.finish();
    blocksMade = Math.min(blocksMade + 1, BLOCKS_MADE_ALONE);
    return block;
  }

  private void checkQuery() {
    QueryThreadContext.checkTerminationAndSampleUsage(
        "Merging sorted segments", query.getEndTimeMs());
  }
}
