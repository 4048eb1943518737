package io.pinotsorted.client.sql;

import static io.pinotsorted.client.error.ClientError.SORTED_BAD_SQL;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import com.google.common.math.LongMath;
import io.pinotsorted.client.catalog.Databases;
import io.pinotsorted.client.catalog.Names;
import io.pinotsorted.core.config.MergeMode;
import io.pinotsorted.core.config.QueryOption;
import io.pinotsorted.core.config.SortedExecution;
import io.pinotsorted.core.config.Spelling;
import io.pinotsorted.core.config.Syntax;
import io.pinotsorted.core.error.SortedError;
import io.pinotsorted.planner.control.SortedHints;
import io.pinotsorted.planner.control.SqlTree;
import io.pinotsorted.planner.control.StatementTables;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlExplain;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNumericLiteral;
import org.apache.calcite.sql.SqlOrderBy;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.SqlWithItem;
import org.apache.commons.collections4.ListUtils;
import org.apache.commons.lang3.StringUtils;
import org.apache.pinot.common.function.FunctionRegistry;
import org.apache.pinot.spi.utils.CommonConstants.Broker.Request.QueryOptionKey;
import org.apache.pinot.sql.parsers.CalciteSqlParser;
import org.apache.pinot.sql.parsers.SqlCompilationException;
import org.apache.pinot.sql.parsers.SqlNodeAndOptions;
import org.jspecify.annotations.Nullable;

/**
 * One parsed query.
 *
 * @param text as the user wrote it
 * @param body without its last {@code ORDER BY}, offset and limit
 * @param limit {@link #NO_LIMIT} when the SQL has none
 * @param options the {@code SET} options, over the client's defaults
 */
public record Statement(
    String text,
    SqlNode body,
    List<SqlNode> orderBy,
    long offset,
    long limit,
    boolean explain,
    Map<String, String> options) {
  public static final long NO_LIMIT = Long.MAX_VALUE;

  /** Pinot's own 15 s would cut an export short. */
  private static final Duration DEFAULT_TIMEOUT = Duration.ofHours(24);

  private static final Set<String> CHANGING = Set.of("now", "ago", "agomv", "rand");

  /** A sentence for each option or hint that is nearly one of the plugin's. */
  public static List<String> nearMisses(String sql) {
    SqlNodeAndOptions parsed = compile(sql);
    return ListUtils.union(
        Spelling.ofOptions(parsed.getOptions().keySet()),
        SortedHints.nearMisses(parsed.getSqlNode()));
  }

  public static Statement parse(String sql) {
    SqlNodeAndOptions parsed = compile(sql);
    SqlNode node = parsed.getSqlNode();
    boolean explain = node instanceof SqlExplain;
    if (node instanceof SqlExplain wrapper) {
      node = wrapper.getExplicandum();
    }
    Map<String, String> options = withDefaults(parsed.getOptions());
    if (!node.isA(SqlKind.QUERY)) {
      throw SortedError.SORTED_UNSUPPORTED_SQL.exception(
          Refusals.nameOf(node) + " is not supported. Only queries are run here");
    }
    if (!(node instanceof SqlOrderBy ordered)) {
      return new Statement(withoutMark(sql), node, List.of(), 0, NO_LIMIT, explain, options);
    }
    return new Statement(
        withoutMark(sql),
        ordered.query,
        List.copyOf(ordered.orderList),
        count("OFFSET", ordered.offset, 0),
        count("LIMIT", ordered.fetch, NO_LIMIT),
        explain,
        options);
  }

  /**
   * Throws if it has a clause that only a broker can run.
   *
   * @param allowsAggregate of one table, for a caller that has Pinot's reducer
   */
  public void requireNoBroker(boolean allowsAggregate) {
    Refusals.checkSelect(body, allowsAggregate);
    orderBy.forEach(key -> Refusals.checkExpression(key, allowsAggregate && isAggregate()));
  }

  /** Of one that {@link #requireNoBroker needs no broker}. */
  public SqlSelect select() {
    return (SqlSelect) body;
  }

  public boolean isAggregate() {
    return body instanceof SqlSelect select && AggregatePlan.isAggregate(select);
  }

  /** The full names of the tables that it reads. */
  public List<String> tables() {
    List<String> ofWith =
        SqlTree.findAll(body, SqlWithItem.class).stream().map(it -> it.name.toString()).toList();
    return StatementTables.namesIn(body).stream()
        .filter(name -> Names.find(name, ofWith).isEmpty())
        .map(name -> Databases.fullName(name, options))
        .toList();
  }

  /**
   * Whether both ask for the same rows, however they are laid out, and whatever time and memory
   * they allow.
   */
  public boolean asksTheSameAs(Statement other) {
    return essence().equals(other.essence());
  }

  private List<Object> essence() {
    Map<String, String> meaningful = new TreeMap<>();
    options.forEach(
        (name, value) -> {
          // A near miss was ignored, so correcting it makes no other query.
          if (!Spelling.isOption(name)
              && Spelling.nearMiss(name, Spelling.OPTIONS).isEmpty()
              && !name.equals(QueryOptionKey.TIMEOUT_MS)
              && !name.equals(QueryOptionKey.MAX_EXECUTION_THREADS)) {
            meaningful.put(name.toLowerCase(Locale.ROOT), value);
          }
        });
    return List.of(body.toString(), orderBy.toString(), offset, limit, explain, meaningful);
  }

  /** What keeps a second run from finding the place where a first one stopped, if anything does. */
  public Optional<String> obstacleToResuming() {
    if (explain) {
      return Optional.of("an explain");
    }
    if (orderBy.isEmpty()) {
      return Optional.of("a query without ORDER BY");
    }
    return Stream.concat(Stream.of(body), orderBy.stream())
        .flatMap(part -> SqlTree.findAll(part, SqlCall.class).stream())
        .map(call -> call.getOperator().getName())
        .filter(name -> CHANGING.contains(FunctionRegistry.canonicalize(name)))
        .findAny()
        .map(name -> "a query with " + name + "(), whose value changes from run to run,");
  }

  public SqlNode from() {
    return requireNonNull(select().getFrom());
  }

  /** Offset plus limit. */
  public long rowsNeeded() {
    return LongMath.saturatedAdd(offset, limit);
  }

  private static String withoutMark(String sql) {
    return StringUtils.stripStart(sql, "\uFEFF");
  }

  /** Pinot's own parse, with an error that a person can read. */
  public static SqlNodeAndOptions compile(String sql) {
    String text = withoutMark(sql);
    if (text.isBlank()) {
      throw SORTED_BAD_SQL.exception("the SQL is empty");
    }
    try {
      return CalciteSqlParser.compileToSqlNodeAndOptions(text);
    } catch (SqlCompilationException e) {
      throw SORTED_BAD_SQL.exception(SyntaxErrors.describe(Throwables.getRootCause(e), text), e);
    }
  }

  private static long count(String clause, @Nullable SqlNode node, long absent) {
    if (node == null) {
      return absent;
    }
    if (node instanceof SqlNumericLiteral number && number.isInteger()) {
      return number.getValueAs(BigDecimal.class).min(BigDecimal.valueOf(NO_LIMIT)).longValue();
    }
    throw SORTED_BAD_SQL.exception(clause + " must be a whole number, but is " + node);
  }

  private static Map<String, String> withDefaults(Map<String, String> given) {
    Map<String, String> options = new HashMap<>(given);
    if (MergeMode.OPTION.read(options).isEmpty()) {
      options.put(
          MergeMode.OPTION.name(),
          SortedExecution.OPTION.read(options).orElse(MergeMode.ON).name());
    }
    boolean nulls =
        new QueryOption<>(QueryOptionKey.ENABLE_NULL_HANDLING, Syntax.flag())
            .read(options)
            .orElse(true);
    options.put(QueryOptionKey.ENABLE_NULL_HANDLING, Boolean.toString(nulls));
    int timeout =
        new QueryOption<>(QueryOptionKey.TIMEOUT_MS, Syntax.integer(1, Integer.MAX_VALUE))
            .read(options)
            .orElse((int) DEFAULT_TIMEOUT.toMillis());
    options.put(QueryOptionKey.TIMEOUT_MS, Integer.toString(timeout));
    // A query written for a broker may carry it, and it changes the form of a server's explain.
    options.remove(QueryOptionKey.USE_MULTISTAGE_ENGINE);
    return options;
  }
}
