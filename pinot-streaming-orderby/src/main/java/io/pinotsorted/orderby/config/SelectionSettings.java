package io.pinotsorted.orderby.config;

import io.pinotsorted.core.config.MergeMode;
import io.pinotsorted.core.config.NodeOptions;
import io.pinotsorted.core.config.QueryOption;
import io.pinotsorted.core.config.ServerKey;
import io.pinotsorted.core.config.SortedExecution;
import io.pinotsorted.core.config.Syntax;
import io.pinotsorted.core.error.SortedError;
import io.pinotsorted.core.memory.Workspace;
import java.util.Map;
import java.util.Optional;
import org.apache.pinot.spi.env.PinotConfiguration;

/** The settings of the ordered selection: a server's defaults, or one query's choices over them. */
public record SelectionSettings(
    MergeMode mode, double minSortedRatio, int blockSize, int maxBlockSize, boolean singleStage) {
  private static final Syntax<Integer> ROWS = Syntax.integer(1, Integer.MAX_VALUE);

  static final QueryOption<Double> MIN_SORTED_RATIO =
      new QueryOption<>("sortedSelectionMergeAutoMinSortedRatio", Syntax.ratio());
  static final QueryOption<Integer> BLOCK_SIZE =
      new QueryOption<>("sortedSelectionMergeBlockSize", ROWS);
  static final QueryOption<Boolean> SINGLE_STAGE =
      new QueryOption<>("sortedSelectionMergeSingleStage", Syntax.flag());

  static final ServerKey<MergeMode> MODE_KEY =
      new ServerKey<>(
          "sorted.selection.merge.mode",
          Syntax.oneOf(MergeMode.OFF, MergeMode.AUTO),
          MergeMode.OFF);
  static final ServerKey<Double> MIN_SORTED_RATIO_KEY =
      new ServerKey<>("sorted.selection.merge.auto.min.sorted.ratio", Syntax.ratio(), 0.8);
  static final ServerKey<Integer> BLOCK_SIZE_KEY =
      new ServerKey<>("sorted.selection.merge.block.size", ROWS, 10_000);
  static final ServerKey<Integer> MAX_BLOCK_SIZE_KEY =
      new ServerKey<>("sorted.selection.merge.max.block.size", ROWS, 100_000);
  static final ServerKey<Boolean> SINGLE_STAGE_KEY =
      new ServerKey<>("sorted.selection.merge.single.stage", Syntax.flag(), false);

  public static SelectionSettings ofServer(PinotConfiguration config) {
    int blockSize = BLOCK_SIZE_KEY.read(config);
    int maxBlockSize = MAX_BLOCK_SIZE_KEY.read(config);
    if (blockSize > maxBlockSize) {
      throw SortedError.SORTED_BAD_CONFIG.exception(
          "%s is %d, but it must be at most %d (%s)"
              .formatted(
                  BLOCK_SIZE_KEY.fullName(),
                  blockSize,
                  maxBlockSize,
                  MAX_BLOCK_SIZE_KEY.fullName()));
    }
    MergeMode execution = SortedExecution.SERVER_KEY.read(config);
    return new SelectionSettings(
        MODE_KEY.isSetIn(config) ? MODE_KEY.read(config) : execution,
        MIN_SORTED_RATIO_KEY.read(config),
        blockSize,
        maxBlockSize,
        SINGLE_STAGE_KEY.isSetIn(config)
            ? SINGLE_STAGE_KEY.read(config)
            : execution != MergeMode.OFF);
  }

  /**
   * For a scan whose reader's plan relies on the merge. Only the query can say otherwise, by name.
   */
  public SelectionSettings forPlannedMerge(Map<String, String> options) {
    return new SelectionSettings(
        MergeMode.OPTION.read(options).orElse(MergeMode.ON),
        minSortedRatio,
        blockSize,
        maxBlockSize,
        singleStage);
  }

  public SelectionSettings withQueryOptions(Map<String, String> options) {
    Optional<MergeMode> execution = SortedExecution.OPTION.read(options);
    // Blocks of columns are light, and each one costs a visit to every open segment.
    int unstatedSize =
        options.containsKey(NodeOptions.COLUMN_BLOCKS)
            ? Math.min(Math.max(blockSize, Workspace.rangeRows(blockSize)), maxBlockSize)
            : blockSize;
    return new SelectionSettings(
        MergeMode.OPTION.read(options).or(() -> execution).orElse(mode),
        MIN_SORTED_RATIO.read(options).orElse(minSortedRatio),
        BLOCK_SIZE.within(
            BLOCK_SIZE.read(options).orElse(unstatedSize), MAX_BLOCK_SIZE_KEY, maxBlockSize),
        maxBlockSize,
        SINGLE_STAGE
            .read(options)
            .orElse(singleStage || execution.orElse(MergeMode.OFF) != MergeMode.OFF));
  }
}
