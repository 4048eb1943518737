package io.pinotsorted.cli.workload;

import io.pinotsorted.client.sql.Statement;
import io.pinotsorted.core.error.SortedError;
import io.pinotsorted.planner.control.SqlTree;
import io.pinotsorted.planner.control.StatementTables;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlNumericLiteral;
import org.apache.calcite.sql.SqlOrderBy;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.SqlWindow;
import org.apache.calcite.sql.SqlWith;
import org.apache.commons.collections4.ListUtils;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.math.NumberUtils;
import org.apache.pinot.spi.utils.CommonConstants.Broker.Request.QueryOptionKey;
import org.apache.pinot.sql.parsers.SqlNodeAndOptions;
import org.jspecify.annotations.Nullable;

/**
 * One of a user's queries.
 *
 * @param sql as it was written, less the options that a comparison sets itself
 * @param shape is equal for queries that differ only in their constants
 * @param identity is equal for queries that differ only in spaces, comments and the case of
 *     keywords
 */
public record SavedQuery(
    int line,
    String sql,
    String body,
    String identity,
    String shape,
    boolean multiStage,
    boolean engineIsKnown,
    SqlNode statement,
    Map<String, String> options) {
  private static final Set<String> OURS_TO_SET = Set.of("sortedexecution", "timeoutms");
  private static final Pattern CONSTANTS = Pattern.compile("(?:(?:'[^']*+'|\\b\\d++)[, ]*+)++");
  private static final int DEFAULT_SINGLE_STAGE_LIMIT = 10;
  private static final int LONGEST_TITLE = 110;

  /** Throws unless it is a query. Nothing else in a user's file may reach a broker. */
  static SavedQuery of(SqlScript.Part part, @Nullable Boolean multiStage) {
    SqlNodeAndOptions parsed = Statement.compile(text(part, Set.of()));
    SqlNode statement = parsed.getSqlNode();
    if (!statement.isA(SqlKind.QUERY)) {
      throw SortedError.SORTED_UNSUPPORTED_SQL.exception("it is not a SELECT");
    }
    Map<String, String> options = parsed.getOptions();
    String stated = options.get(QueryOptionKey.USE_MULTISTAGE_ENGINE);
    boolean engine =
        stated != null
            ? Boolean.parseBoolean(stated)
            : multiStage != null ? multiStage : needsStages(part.body(), statement);
    Map<String, String> others = new TreeMap<>(options);
    others.keySet().removeIf(name -> OURS_TO_SET.contains(name.toLowerCase(Locale.ROOT)));
    others.put(QueryOptionKey.USE_MULTISTAGE_ENGINE, Boolean.toString(engine));
    String identity = others + " " + statement;
    String shape = CONSTANTS.matcher(identity).replaceAll("?");
    return new SavedQuery(
        part.line(),
        text(part, OURS_TO_SET),
        part.body(),
        identity,
        shape,
        engine,
        stated != null || multiStage != null,
        statement,
        options);
  }

  SavedQuery inMultiStageEngine() {
    return new SavedQuery(line, sql, body, identity, shape, true, true, statement, options);
  }

  String title() {
    return StringUtils.abbreviate(StringUtils.normalizeSpace(body), LONGEST_TITLE);
  }

  /** As they are written. Some may be names that a {@code WITH} gives. */
  public List<String> tables() {
    return StatementTables.namesIn(statement).stream().distinct().toList();
  }

  OptionalLong timeoutMs() {
    long stated = NumberUtils.toLong(options.get(QueryOptionKey.TIMEOUT_MS));
    return stated > 0 ? OptionalLong.of(stated) : OptionalLong.empty();
  }

  /** The most rows that it can give. */
  long limit() {
    if (statement instanceof SqlOrderBy sort && sort.fetch instanceof SqlNumericLiteral limit) {
      return NumberUtils.toLong(limit.toValue(), Long.MAX_VALUE);
    }
    return multiStage ? Long.MAX_VALUE : DEFAULT_SINGLE_STAGE_LIMIT;
  }

  boolean hasOffset() {
    return statement instanceof SqlOrderBy sort && sort.offset != null;
  }

  /**
   * The position of each term of its {@code ORDER BY} among {@code columns}, or -1 if it is not
   * selected.
   */
  List<Integer> orderIn(List<String> columns) {
    if (!(statement instanceof SqlOrderBy sort)) {
      return List.of();
    }
    SqlNode query = sort.query instanceof SqlWith with ? with.body : sort.query;
    List<SqlNode> items = query instanceof SqlSelect select ? select.getSelectList() : List.of();
    // A star stands for several columns.
    List<SqlNode> selected = items.size() == columns.size() ? items : List.of();
    return sort.orderList.stream().map(term -> positionOf(bare(term), selected, columns)).toList();
  }

  /**
   * In lower case: the columns that lead one of its sorts, groupings or windows, or that it joins
   * on.
   */
  public Set<String> leadingKeys() {
    List<SqlNode> keys = new ArrayList<>();
    for (SqlCall call : SqlTree.findAll(statement, SqlCall.class)) {
      if (call instanceof SqlOrderBy sort) {
        sort.orderList.stream().limit(1).forEach(keys::add);
      } else if (call instanceof SqlSelect select && select.getGroup() != null) {
        select.getGroup().stream().limit(1).forEach(keys::add);
      } else if (call instanceof SqlWindow window) {
        Stream.concat(window.getPartitionList().stream(), window.getOrderList().stream())
            .limit(1)
            .forEach(keys::add);
      } else if (call.getKind() == SqlKind.EQUALS
          && call.getOperandList().stream().allMatch(SqlIdentifier.class::isInstance)) {
        keys.addAll(call.getOperandList());
      }
    }
    return namesOf(keys.stream().map(SavedQuery::bare));
  }

  /**
   * In lower case: every name that it gives to a function, a comparison or a clause, but for plain
   * selected columns.
   */
  public Set<String> columnsUsed() {
    return namesOf(
        SqlTree.findAll(statement, SqlCall.class).stream()
            .flatMap(
                call ->
                    call.getOperandList().stream()
                        .filter(
                            it ->
                                !(call instanceof SqlSelect select
                                    && !select.isDistinct()
                                    && select.getSelectList().equals(it))))
            .flatMap(it -> it instanceof SqlNodeList list ? list.stream() : Stream.ofNullable(it)));
  }

  private static Set<String> namesOf(Stream<SqlNode> nodes) {
    return nodes
        .flatMap(
            it -> it instanceof SqlIdentifier name ? Stream.of(lastPartOf(name)) : Stream.empty())
        .collect(Collectors.toSet());
  }

  private static String lastPartOf(SqlIdentifier name) {
    return name.names.get(name.names.size() - 1).toLowerCase(Locale.ROOT);
  }

  private static int positionOf(SqlNode term, List<SqlNode> selected, List<String> columns) {
    if (term instanceof SqlNumericLiteral ordinal) {
      return NumberUtils.toInt(ordinal.toValue()) - 1;
    }
    int named =
        term instanceof SqlIdentifier name && (name.isSimple() || selected.isEmpty())
            ? ListUtils.indexOf(columns, lastPartOf(name)::equalsIgnoreCase)
            : -1;
    return named >= 0
        ? named
        : ListUtils.indexOf(
            selected, item -> bare(item).toString().equalsIgnoreCase(term.toString()));
  }

  /** Less any alias and direction. */
  private static SqlNode bare(SqlNode term) {
    return term.isA(Set.of(SqlKind.AS, SqlKind.DESCENDING, SqlKind.NULLS_FIRST, SqlKind.NULLS_LAST))
        ? bare(((SqlCall) term).operand(0))
        : term;
  }

  /** The single-stage engine is Pinot's default, so a query is taken for its own if it can be. */
  private static boolean needsStages(String sql, SqlNode statement) {
    return SqlTree.findAll(statement, SqlCall.class).stream()
            .anyMatch(
                it ->
                    it.isA(SqlKind.SET_QUERY)
                        || it.isA(Set.of(SqlKind.JOIN, SqlKind.OVER, SqlKind.WITH)))
        || (SqlTree.findAll(statement, SqlSelect.class).size() > 1
            && !StringUtils.containsIgnoreCase(sql, "GAPFILL"));
  }

  private static String text(SqlScript.Part part, Set<String> without) {
    StringBuilder text = new StringBuilder();
    part.options().forEach((name, set) -> text.append(without.contains(name) ? "" : set + ";\n"));
    return text.append(part.body()).toString();
  }
}
