package io.pinotsorted.client.sql;

import static io.pinotsorted.client.error.ClientError.SORTED_BAD_SQL;
import static io.pinotsorted.client.error.ClientError.SORTED_UNKNOWN_TABLE;
import static io.pinotsorted.core.error.SortedError.SORTED_UNKNOWN_COLUMN;
import static java.util.Objects.requireNonNull;

import io.pinotsorted.client.catalog.Catalog;
import io.pinotsorted.client.catalog.Names;
import io.pinotsorted.client.catalog.Table;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlJoin;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlTableRef;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.util.SqlBasicVisitor;
import org.apache.calcite.sql.util.SqlShuttle;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.jspecify.annotations.Nullable;

/** The tables of a {@code FROM} clause, and what the names in a statement refer to. */
final class Scope {
  /** A column of the table at position {@code side}, spelt as its schema spells it. */
  record Column(int side, String name, ColumnDataType type) {}

  /** One item of the select list. */
  record Output(SqlNode expression, @Nullable String alias) {}

  private final List<Table> tables = new ArrayList<>();
  private final List<String> aliases = new ArrayList<>();

  Scope(List<SqlNode> from, Catalog catalog) {
    for (SqlNode item : from) {
      SqlNode source = item;
      String alias = null;
      if (item instanceof SqlCall call && call.getKind() == SqlKind.AS) {
        Refusals.refuseIf(call.operandCount() > 2, "renaming columns in FROM");
        source = call.operand(0);
        alias = call.<SqlIdentifier>operand(1).getSimple();
      }
      if (source instanceof SqlTableRef hinted) {
        // Table hints describe partitions to the multi-stage planner, and change no answer.
        source = hinted.operand(0);
      }
      Refusals.refuseIf(source instanceof SqlJoin, "a join of more than two tables");
      Refusals.refuseIf(source.isA(SqlKind.QUERY), "a subquery");
      if (!(source instanceof SqlIdentifier name)) {
        throw Refusals.unsupported(Refusals.nameOf(source) + " in FROM");
      }
      alias = alias == null ? name.names.get(name.names.size() - 1) : alias;
      if (Names.find(alias, aliases).isPresent()) {
        throw SORTED_BAD_SQL.exception("both tables are called " + alias + "; give one an alias");
      }
      aliases.add(alias);
      tables.add(catalog.table(String.join(".", name.names)));
    }
  }

  Table table(int side) {
    return tables.get(side);
  }

  String qualified(Column column) {
    return aliases.get(column.side()) + "." + column.name();
  }

  SqlIdentifier identifierOf(Column column) {
    return identifier(aliases.get(column.side()), column.name());
  }

  Column column(SqlIdentifier id) {
    if (id.isStar()) {
      throw SORTED_BAD_SQL.exception("* can stand only by itself, in the select list");
    }
    String name = id.names.get(id.names.size() - 1);
    List<Integer> sides = sidesNamedBy(id);
    List<Column> found = new ArrayList<>();
    for (int side : sides) {
      Table table = tables.get(side);
      Names.find(name, table.schema().getColumnNames())
          .ifPresent(spelt -> found.add(new Column(side, spelt, table.typeOf(spelt))));
    }
    if (found.size() > 1) {
      throw SORTED_UNKNOWN_COLUMN.exception(
          "both tables have a column '%s'; write %s or %s"
              .formatted(name, qualified(found.get(0)), qualified(found.get(1))));
    }
    if (found.isEmpty()) {
      throw SORTED_UNKNOWN_COLUMN.exception(
          sides.stream()
              .map(tables::get)
              .map(table -> table.name() + " has " + Names.list(table.visibleColumns()))
              .collect(Collectors.joining("; ", "there is no column '" + name + "': ", "")));
    }
    return found.get(0);
  }

  List<Column> columnsIn(SqlNode expression) {
    List<Column> columns = new ArrayList<>();
    expression.accept(
        new SqlBasicVisitor<Boolean>() {
          @Override
          public Boolean visit(SqlIdentifier id) {
            return columns.add(column(id));
          }
        });
    return columns;
  }

  /** The expression with each column as a server knows it: unqualified, in the schema's case. */
  SqlNode forServer(SqlNode expression) {
    return replaceNames(
        TimestampLiterals.inUtc(expression, this),
        id -> id.isStar() ? id : identifier(column(id).name()));
  }

  /** The select list, with each {@code *} spelt out. */
  List<Output> outputs(SqlNodeList selectList) {
    List<Output> outputs = new ArrayList<>();
    for (SqlNode item : selectList) {
      if (item instanceof SqlIdentifier id && id.isStar()) {
        for (int side : sidesNamedBy(id)) {
          for (String name : tables.get(side).visibleColumns()) {
            outputs.add(new Output(identifier(aliases.get(side), name), null));
          }
        }
      } else if (item instanceof SqlCall call && call.getKind() == SqlKind.AS) {
        SqlNode alias = call.operand(1);
        outputs.add(
            new Output(
                call.operand(0),
                alias instanceof SqlLiteral text
                    ? text.toValue()
                    : ((SqlIdentifier) alias).getSimple()));
      } else {
        outputs.add(new Output(item, null));
      }
    }
    return outputs;
  }

  static SqlIdentifier identifier(String... names) {
    return new SqlIdentifier(List.of(names), SqlParserPos.ZERO);
  }

  static SqlNode replaceNames(SqlNode expression, Function<SqlIdentifier, SqlNode> replacement) {
    return requireNonNull(
        expression.accept(
            new SqlShuttle() {
              @Override
              public SqlNode visit(SqlIdentifier id) {
                return replacement.apply(id);
              }
            }));
  }

  private List<Integer> sidesNamedBy(SqlIdentifier id) {
    if (id.names.size() == 1) {
      return IntStream.range(0, tables.size()).boxed().toList();
    }
    String qualifier = id.names.get(id.names.size() - 2);
    String alias =
        Names.find(qualifier, aliases)
            .orElseThrow(
                () ->
                    SORTED_UNKNOWN_TABLE.exception(
                        "%s names the table '%s', but FROM has %s"
                            .formatted(id, qualifier, Names.list(aliases))));
    return List.of(aliases.indexOf(alias));
  }
}
