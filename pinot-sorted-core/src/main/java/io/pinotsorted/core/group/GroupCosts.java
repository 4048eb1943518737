package io.pinotsorted.core.group;

import io.pinotsorted.core.config.Costs;

/**
 * The {@link Costs} of one aggregate. A broker compares them on its estimates, and a server on its
 * segments' metadata.
 *
 * @param folded whether every function is a loop over columns
 */
public record GroupCosts(int keys, int functions, boolean folded) {
  /**
   * The segments of a scan, along the key that leads its groups.
   *
   * @param groups all segments' groups together
   * @param sorted the share of the rows that lie in segments sorted on that key
   * @param spread the share of the segments that overlap at one value of it
   */
  public record Segments(double rows, double groups, double sorted, double spread) {}

  /** To add a row to the functions of its group. */
  public double ofRow() {
    return functions * (folded ? Costs.VALUE : Costs.PINOT_ROW);
  }

  /** To pass a partial group on. A state of Pinot's is written and read at each step. */
  public double ofGroup() {
    return folded ? (keys + functions) * Costs.VALUE : 2 * Costs.PINOT_GROUP;
  }

  /**
   * Pinot's scan. While a segment has few groups it keeps them {@code inArrays}, by dictionary id.
   */
  public double ofPinotsScan(double rows, double groups, boolean inArrays) {
    double finding = keys * (inArrays ? Costs.PINOT_SCANNED_ROW : Costs.MERGE);
    // Segments that have few groups mostly have the same ones, which are only combined.
    double ofEach = inArrays ? 2 * Costs.PINOT_ROW : Costs.PINOT_GROUP;
    return rows * (finding + ofRow()) + groups * (folded ? 1 : 2) * ofEach;
  }

  /**
   * The plugin's scan.
   *
   * @param share of the groups that are read, as under a limit
   * @param inRuns whether a sorted key's rows are found by search, as they are with no filter
   */
  public double ofScan(Segments segments, double share, boolean inRuns) {
    double sorted = segments.sorted();
    // An unsorted segment is read whole for its first group.
    double read = sorted * share + (1 - sorted) * Math.max(share, segments.spread());
    double finding = (keys - (inRuns ? sorted : 0)) * Costs.MERGE;
    // A state may keep each value that it is given, and is written out whole.
    double writing = folded ? 0 : Costs.PINOT_VALUE;
    double ordering = keys == 1 ? sorted * Costs.HASH + (1 - sorted) * Costs.SORT : Costs.SORT;
    return read
        * (segments.rows() * (finding + ofRow() + writing)
            + segments.groups() * (ordering + ofGroup()));
  }
}
