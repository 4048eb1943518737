package io.pinotsorted.planner.control;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlJoin;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlSelect;
import org.apache.pinot.common.config.provider.TableCache;
import org.apache.pinot.common.utils.DatabaseUtils;
import org.apache.pinot.spi.utils.builder.TableNameBuilder;
import org.jspecify.annotations.Nullable;

/** Finds a statement's tables before either engine has compiled it. */
public final class StatementTables {

  private StatementTables() {}

  /**
   * Physical tables, with their types. A {@code WITH} query that has a table's name counts as that
   * table.
   */
  static List<String> of(SqlNode statement, @Nullable String database, TableCache cache) {
    Set<String> tables = new TreeSet<>();
    namesIn(statement).forEach(name -> tables.addAll(resolve(name, database, cache)));
    return List.copyOf(tables);
  }

  /** As they are written, with those of {@code WITH} queries. */
  public static List<String> namesIn(SqlNode statement) {
    List<SqlNode> sources = new ArrayList<>();
    for (SqlCall call : SqlTree.findAll(statement, SqlCall.class)) {
      if (call instanceof SqlSelect select && select.getFrom() != null) {
        sources.add(select.getFrom());
      } else if (call instanceof SqlJoin join) {
        sources.addAll(List.of(join.getLeft(), join.getRight()));
      } else if (call.getKind() == SqlKind.EXPLICIT_TABLE) {
        sources.add(call.operand(0));
      }
    }
    List<String> names = new ArrayList<>();
    for (SqlNode source : sources) {
      if (unwrapped(source) instanceof SqlIdentifier name) {
        names.add(name.toString());
      }
    }
    return names;
  }

  /** An alias, a hint, a sample, {@code PIVOT} and all the like have their table first. */
  private static @Nullable SqlNode unwrapped(@Nullable SqlNode source) {
    return source instanceof SqlCall call
            && !call.isA(SqlKind.QUERY)
            && call.getKind() != SqlKind.UNNEST
            && call.operandCount() > 0
        ? unwrapped(call.operand(0))
        : source;
  }

  private static Collection<String> resolve(
      String written, @Nullable String database, TableCache cache) {
    String name;
    try {
      name = DatabaseUtils.translateTableName(written, database, cache.isIgnoreCase());
    } catch (RuntimeException e) {
      // Pinot refuses the name in its own words.
      return List.of();
    }
    String physical = cache.getActualTableName(name);
    if (physical != null) {
      return TableNameBuilder.getTableNameVariations(physical).stream()
          .filter(typed -> cache.getTableConfig(typed) != null)
          .filter(typed -> !TableNameBuilder.isTableResource(physical) || typed.equals(physical))
          .toList();
    }
    return Optional.ofNullable(cache.getActualLogicalTableName(name))
        .map(cache::getLogicalTableConfig)
        .map(logical -> logical.getPhysicalTableConfigMap().keySet())
        .orElse(Set.of());
  }
}
