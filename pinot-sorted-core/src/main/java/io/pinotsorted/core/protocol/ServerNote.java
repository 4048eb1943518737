package io.pinotsorted.core.protocol;

import org.apache.pinot.common.datatable.DataTable;

/** The line in which a server, or a planner, says whether it merged an operator. */
public final class ServerNote {
  /**
   * Where a server's response has its line. The keys are a closed set, and Pinot 1.5.1 carries this
   * one without using it.
   */
  public static final String KEY = DataTable.MetadataKey.OPERATOR_ID.getName();

  public static final String GROUPS = "groups";
  public static final String MERGED = "merged ";
  public static final String DECLINED = "left to Pinot: ";

  private ServerNote() {}

  public static String line(boolean merged, String operator, String reason) {
    return (merged ? MERGED : DECLINED) + operator + (reason.isEmpty() ? "" : " (" + reason + ")");
  }
}
