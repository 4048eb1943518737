package io.pinotsorted.client.catalog;

import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Finds tables by name. */
@FunctionalInterface
public interface Catalog {
  /**
   * The table as it is now. The {@link Databases#fullName full name} matches in any letter case,
   * and may end in a table type.
   *
   * @throws QueryException if there is no such table, or not all of it can be read
   */
  Table table(String name);

  /** Nothing unless the tables are those of a cluster. */
  default Optional<Brokers> brokers() {
    return Optional.empty();
  }

  /** Tables whose segments stay where they are. */
  static Catalog of(List<Table> tables) {
    List<String> names =
        tables.stream().map(table -> Databases.fullName(table.name(), Map.of())).toList();
    return name -> {
      TableName wanted = TableName.parse(name);
      Table table = tables.get(names.indexOf(wanted.among(names)));
      List<Route> routes =
          table.routes().stream().filter(route -> wanted.covers(route.tableWithType())).toList();
      if (routes.isEmpty()) {
        throw wanted.unknown(names);
      }
      return new Table(
          table.name(), table.schema(), table.sortedColumns(), routes, table.scriptPolicy());
    };
  }
}
