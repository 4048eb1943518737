package io.pinotsorted.planner.tree;

import java.util.List;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.pinot.common.utils.DataSchema;

/** The columns of nodes that are made of others. */
public final class Schemas {
  private Schemas() {}

  /** The columns of a join's left input, then those of its right. */
  public static DataSchema pair(List<Node> inputs) {
    return pair(inputs.get(0).schema(), inputs.get(1).schema());
  }

  public static DataSchema pair(DataSchema left, DataSchema right) {
    return new DataSchema(
        ArrayUtils.addAll(left.getColumnNames(), right.getColumnNames()),
        ArrayUtils.addAll(left.getColumnDataTypes(), right.getColumnDataTypes()));
  }
}
