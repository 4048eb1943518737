package io.pinotsorted.core.config;

/** Query options by which one node asks another for a special answer. They are not for users. */
public final class NodeOptions {
  /** A server answers with what its segments record of their columns. */
  public static final String SEGMENT_RECORDS = "sortedStatistics";

  /** A server that knows them sends blocks of columns, in place of rows. */
  public static final String COLUMN_BLOCKS = "sortedColumnBlocksV1";

  private NodeOptions() {}
}
