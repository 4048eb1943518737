package io.pinotsorted.core.config;

/**
 * What work costs, in nanoseconds of processor time. Brokers and servers choose between plans by
 * these alone, so only their ratios matter. The cluster benchmark's {@code cost-} cases measure
 * them.
 */
public final class Costs {
  /** Pinot makes one value of a row, or sends it. */
  public static final double PINOT_VALUE = 8;

  /** One of Pinot's multi-stage operators hashes, probes or sorts a row. */
  public static final double PINOT_ROW = 40;

  /** Pinot's scan adds a row to a group. */
  public static final double PINOT_SCANNED_ROW = 3;

  /** Pinot makes a group, and merges it with the same group from elsewhere. */
  public static final double PINOT_GROUP = 250;

  /** The plugin reads, copies or sends one value of a column. */
  public static final double VALUE = 2;

  /** It finds a row's key in a table that fits the processor's cache. */
  public static final double HASH = 6;

  /** It finds a row's place in a merge, or its key in a larger table. */
  public static final double MERGE = 20;

  /** It sorts a row. */
  public static final double SORT = 60;

  /** It writes one value to disk, and reads it back. */
  public static final double SPILL = 40;

  /** It sends one key to a scan, which looks that key up in one segment. */
  public static final double SEEK = 400;

  /** It sets up and ends a paced exchange. This is time that the query waits, on any node. */
  public static final double EXCHANGE = 1_000_000;

  /** A table of more keys does not fit the processor's cache. */
  private static final int CACHED_KEYS = 50_000;

  private Costs() {}

  /** To find one row's key in a table of so many. */
  public static double ofLookup(double keys) {
    return keys <= CACHED_KEYS ? HASH : MERGE;
  }

  /** To read one value of any one of so many rows. */
  public static double ofFetch(double rows) {
    return rows <= CACHED_KEYS ? VALUE : HASH;
  }
}
