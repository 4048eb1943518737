package io.pinotsorted.testkit.oracle;

import java.util.List;

/** The part of an ordered answer that a query asks for, and the columns that it is ordered by. */
public record Page(int firstKey, int numKeys, int offset, int limit) {
  public String sql() {
    return " LIMIT " + limit + (offset == 0 ? "" : " OFFSET " + offset);
  }

  List<Object> keysOf(List<Object> row) {
    return row.subList(firstKey, firstKey + numKeys);
  }
}
