package io.pinotsorted.client.sql;

import java.util.ArrayList;
import java.util.List;

/** The columns that a join reads from each side, in the order in which it came to need them. */
final class JoinLayout {
  private final List<List<Scope.Column>> sides = List.of(new ArrayList<>(), new ArrayList<>());

  /** The column's place in its own side's rows. Asking for it makes the scan read it. */
  int position(Scope.Column column) {
    List<Scope.Column> side = sides.get(column.side());
    if (!side.contains(column)) {
      side.add(column);
    }
    return side.indexOf(column);
  }

  /** The column's place in a joined row. Valid once every column has been asked for. */
  int joinedPosition(Scope.Column column) {
    return position(column) + (column.side() == 0 ? 0 : leftWidth());
  }

  int leftWidth() {
    return sides.get(0).size();
  }

  List<Scope.Column> columns(int side) {
    return sides.get(side);
  }
}
