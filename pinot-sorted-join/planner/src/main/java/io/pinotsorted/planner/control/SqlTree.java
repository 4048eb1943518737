package io.pinotsorted.planner.control;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.jspecify.annotations.Nullable;

/** Walks a statement with no recursion, since a generated one may be very deep. */
public final class SqlTree {
  private SqlTree() {}

  public static <T extends SqlCall> List<T> findAll(SqlNode statement, Class<T> type) {
    List<T> found = new ArrayList<>();
    Deque<SqlNode> pending = new ArrayDeque<>(List.of(statement));
    while (!pending.isEmpty()) {
      SqlNode node = pending.pop();
      if (type.isInstance(node)) {
        found.add(type.cast(node));
      }
      List<? extends @Nullable SqlNode> children =
          node instanceof SqlNodeList list
              ? list
              : node instanceof SqlCall call ? call.getOperandList() : List.of();
      for (SqlNode child : children) {
        if (child != null) {
          pending.push(child);
        }
      }
    }
    return found;
  }
}
