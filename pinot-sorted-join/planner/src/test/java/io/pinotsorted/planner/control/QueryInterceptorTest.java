package io.pinotsorted.planner.control;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertEqualsNoOrder;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertNotEquals;
import static org.testng.Assert.assertNull;
import static org.testng.Assert.assertTrue;
import static org.testng.Assert.expectThrows;

import io.pinotsorted.core.config.Exactness;
import io.pinotsorted.core.config.MergeMode;
import io.pinotsorted.core.error.Signature;
import io.pinotsorted.core.error.SortedError;
import io.pinotsorted.core.protocol.ServerNote;
import io.pinotsorted.core.stream.Key;
import io.pinotsorted.testkit.Fake;
import io.pinotsorted.testkit.stream.Rows;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.calcite.sql.SqlHint;
import org.apache.pinot.common.config.provider.TableCache;
import org.apache.pinot.common.response.BrokerResponse;
import org.apache.pinot.common.response.broker.BrokerResponseNative;
import org.apache.pinot.common.response.broker.BrokerResponseNativeV2;
import org.apache.pinot.common.response.broker.QueryProcessingException;
import org.apache.pinot.common.response.broker.ResultTable;
import org.apache.pinot.common.utils.PinotDataType;
import org.apache.pinot.spi.config.table.TableConfig;
import org.apache.pinot.spi.config.table.TableCustomConfig;
import org.apache.pinot.spi.data.PhysicalTableConfig;
import org.apache.pinot.spi.exception.QueryErrorCode;
import org.apache.pinot.spi.utils.builder.LogicalTableConfigBuilder;
import org.apache.pinot.spi.utils.builder.TableConfigBuilder;
import org.apache.pinot.spi.utils.builder.TableNameBuilder;
import org.apache.pinot.sql.parsers.CalciteSqlParser;
import org.apache.pinot.sql.parsers.SqlNodeAndOptions;
import org.testng.annotations.BeforeMethod;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** The interceptor around an engine that records what it is given, and answers as it is told. */
public class QueryInterceptorTest {
  private static final String MULTI = "SET useMultistageEngine = true; ";
  private static final String AUTO = "SET sortedExecution = 'AUTO'; ";
  private static final String SPILL = signed(SortedError.SORTED_SPILL_LIMIT.exception("full"));
  private static final String DROPPED =
      signed(SortedError.SORTED_INCOMPLETE_RESULT.exception("Pinot dropped some. Sorry"));
  private static final long TIME_LEFT_MS = 60_000;
  private static final String JOIN = "SELECT a.k FROM a JOIN b ON a.k = b.k";
  private static final String SORTED = "SELECT /*+ joinOptions(join_strategy='sorted') */";

  private final Map<String, String> cluster = new HashMap<>();
  private final Map<String, String> ofTables = new HashMap<>();
  private final List<SqlNodeAndOptions> given = new ArrayList<>();
  private final Deque<Function<QueryReport, BrokerResponse>> answers = new ArrayDeque<>();
  private long nanos;
  private QueryInterceptor made;

  @BeforeMethod
  public void reset() {
    cluster.clear();
    ofTables.clear();
    given.clear();
    answers.clear();
    made = made(MergeMode.OFF);
  }

  @DataProvider
  public Object[][] settings() {
    return new Object[][] {
      // The query, table a, table b, the cluster, the broker; then what the servers are told.
      {"", "", "", "", "OFF", null},
      {"", "", "", "", "AUTO", "AUTO"},
      {"", "", "", "OFF", "AUTO", "OFF"},
      {"", "", "", " auto ", "OFF", "AUTO"},
      {"", "OFF", "", "AUTO", "OFF", "OFF"},
      {"", "Auto", "", "OFF", "OFF", "AUTO"},
      {"", "AUTO", "OFF", "AUTO", "OFF", "OFF"},
      {"ON", "OFF", "", "OFF", "OFF", "ON"},
      {"OFF", "AUTO", "", "", "OFF", "OFF"},
      {"ON", "AUTO", "DISABLED", "", "OFF", "OFF"},
      {"ON", "AUTO", "", "DISABLED", "AUTO", "OFF"},
      {"nonsense", "", "", "DISABLED", "OFF", "OFF"},
      {"", "ON", "", "AUTO", "OFF", "AUTO"},
      {"", "", "", "yes", "OFF", null},
    };
  }

  @Test(dataProvider = "settings")
  public void theHigherSettingWinsAndDisabledBeatsAll(
      String query, String a, String b, String all, String own, String expected) throws Exception {
    ofTables.putAll(Map.of("a_OFFLINE", a, "b_REALTIME", b));
    cluster.put(LiveMode.CLUSTER_KEY, all);
    made = made(MergeMode.valueOf(own));
    handle((query.isEmpty() ? "" : "SET sortedExecution = '" + query + "'; ") + JOIN);
    assertEquals(given.get(0).getOptions().get("sortedExecution"), expected);
  }

  @DataProvider
  public Object[][] namesOfB() {
    return new Object[][] {
      {"SELECT * FROM B", true},
      {"SELECT * FROM \"default\".b x ORDER BY k LIMIT 3", true},
      {"SELECT * FROM b_REALTIME", true},
      {"SELECT * FROM b /*+ tableOptions(is_replicated='true') */ x", true},
      {"EXPLAIN IMPLEMENTATION PLAN FOR SELECT k FROM a UNION SELECT k FROM b", true},
      {"WITH w AS (SELECT * FROM a WHERE k IN (SELECT k FROM b)) SELECT * FROM w", true},
      {"SELECT * FROM a x ASOF JOIN b y MATCH_CONDITION(x.k >= y.k) ON true", true},
      {"SELECT * FROM b UNPIVOT (v FOR c IN (x, y))", true},
      {"SELECT * FROM b PIVOT (SUM(v) FOR k IN (1, 2)) p", true},
      {"SELECT * FROM a, UNNEST(b)", false},
      {"SELECT * FROM logical", true},
      {"SELECT * FROM b_OFFLINE", false},
      {"SELECT b FROM a b WHERE b = 'b'", false},
      {"SET database = 'other'; SELECT * FROM b", false},
      {"SELECT * FROM x.y.z", false},
    };
  }

  @Test(dataProvider = "namesOfB")
  public void aTableIsFoundHoweverItIsNamed(String sql, boolean found) throws Exception {
    ofTables.put("b_REALTIME", "DISABLED");
    assertEquals(report(handle(sql)), found ? "DISABLED by table b_REALTIME" : "");
  }

  @Test
  public void disabledTakesOutOurOptionsAndHintsAndNoOthers() throws Exception {
    cluster.put(LiveMode.CLUSTER_KEY, "DISABLED");
    handle(
        "SET SORTEDASOFJOIN = true; SET sortedMemoryBytes = 'x'; SET timeoutMs = 9; "
            + "SELECT /*+ JoinOptions(JOIN_STRATEGY='Sorted', merge_order='key', max_rows_in_join='7') */ * FROM ("
            + JOIN.replace("SELECT", SORTED)
            + ")");
    assertEquals(given.get(0).getOptions(), Map.of("timeoutMs", "9", "sortedExecution", "OFF"));
    assertEquals(hints(), List.of("joinOptions{max_rows_in_join=7}"));
  }

  @Test
  public void aChangelogIsRefusedByName() throws Exception {
    BrokerResponse response =
        handle(JOIN.replace("SELECT", SORTED.replace("')", "', EARLY_FIRE='5')")));
    assertTrue(
        response.getExceptions().get(0).getMessage().contains("SORTED_EARLY_FIRE_UNSUPPORTED: "));
    assertEquals(given, List.of());
  }

  @Test
  public void onlyOurHintIsRespelt() throws Exception {
    handle(
        "SELECT /*+ JOINOPTIONS(JOIN_STRATEGY='SORTED'), JOINOPTIONS(JOIN_STRATEGY='lookup') */ k FROM a");
    assertEqualsNoOrder(
        hints().toArray(),
        new String[] {"joinOptions{join_strategy=sorted}", "JOINOPTIONS{JOIN_STRATEGY=lookup}"});
  }

  @DataProvider
  public Object[][] spellings() {
    return new Object[][] {
      {
        "SET streamingSortedMailboxRecieve = true; SELECT",
        "did you mean streamingSortedMailboxReceive?"
      },
      {"SET sorted_execution = 'AUTO'; SELECT", "did you mean sortedExecution?"},
      {"SET sortedExec = 'AUTO'; SELECT", "did you mean sortedExecution?"},
      {
        "SELECT /*+ joinOptions(join_strategy='sort_merge') */",
        "join_strategy='sort_merge' is ignored: did you mean 'sorted'?"
      },
      {"SELECT /*+ joinOptions(join_strategy='sroted') */", "did you mean 'sorted'?"},
      {"SELECT /*+ joinOptions(joinStrategy='sorted') */", "did you mean join_strategy?"},
      {
        "SELECT /*+ joinOptions(join_strategy='sorted', merge_ordr='key') */",
        "did you mean merge_order?"
      },
      {"SELECT /*+ joinOption(join_strategy='sorted') */", "did you mean joinOptions?"},
      {
        "SET SORTEDSPILL = true; SET sortAggregateLimitThreshold = 5; SELECT /*+ joinOptions(join_strategy='hash') */",
        ""
      },
    };
  }

  @Test(dataProvider = "spellings")
  public void aNearMissIsNamed(String start, String note) throws Exception {
    String report = report(handle(JOIN.replace("SELECT", start)));
    assertTrue(note.isEmpty() ? report.isEmpty() : report.endsWith(note), report);
  }

  @Test
  public void aBadLiveValueIsNamedInTheReport() throws Exception {
    ofTables.put("a_OFFLINE", "DISABLE");
    assertEquals(
        report(handle(JOIN)),
        "ignored in table a_OFFLINE: sorted.execution is 'DISABLE', but it must be one of [OFF, AUTO, DISABLED]. Did you mean DISABLED?");
  }

  @DataProvider
  public Object[][] failures() {
    QueryErrorCode limit = QueryErrorCode.SERVER_RESOURCE_LIMIT_EXCEEDED;
    String hinted = JOIN.replace("SELECT", SORTED);
    String from = "Received 1 error from stage 2 on Server_a_1: ";
    String cap = "Cannot process join, reached number of rows limit: 5";
    return new Object[][] {
      // The mode, the query and its failure; then the mode of the second run, if there is one.
      {"AUTO", JOIN, limit, SPILL, "OFF"},
      {"AUTO", JOIN, QueryErrorCode.INTERNAL, signed(crash()), "OFF"},
      {"AUTO", JOIN, limit, from + cap, "ON"},
      {"AUTO", JOIN, limit, from + "NUM_GROUPS_LIMIT has been reached at: x", "ON"},
      {"AUTO", hinted, limit, DROPPED, "ON"},
      {"ON", JOIN, limit, DROPPED, "ON"},
      {"AUTO", JOIN, limit, "SORTED_SPILL_LIMIT: a user's text", null},
      {"AUTO", JOIN, QueryErrorCode.UNKNOWN_COLUMN, "SORTED_SERVER_PLUGIN_MISSING", null},
      {"AUTO", JOIN, QueryErrorCode.QUERY_EXECUTION, from + cap, null},
      {"AUTO", JOIN, limit, from + "killed for its heap: " + cap, null},
      {"AUTO", JOIN, QueryErrorCode.QUERY_EXECUTION, signed(badCast()), null},
      {"AUTO", JOIN, limit, signed(SortedError.SORTED_MEMORY_LIMIT.exception("the heap")), null},
      {"AUTO", JOIN, QueryErrorCode.EXECUTION_TIMEOUT, "Timing out on: SORTED_MERGE_JOIN", null},
      {
        "AUTO",
        JOIN,
        QueryErrorCode.QUERY_CANCELLATION,
        signed(SortedError.SORTED_CANCELLED.exception("stop")),
        null
      },
      {
        "AUTO",
        JOIN,
        QueryErrorCode.QUERY_VALIDATION,
        signed(SortedError.SORTED_BAD_OPTION.exception("x")),
        null
      },
      {"AUTO", hinted, limit, SPILL, null},
      {"ON", JOIN, limit, SPILL, null},
      {"OFF", JOIN, limit, from + cap, null},
    };
  }

  @Test(dataProvider = "failures")
  public void onlyOurOwnErrorsAndPinotsCapsRunAgain(
      String mode, String sql, QueryErrorCode code, String message, String second)
      throws Exception {
    answers.add(failing(code, message));

    BrokerResponse response = handle(MULTI + "SET sortedExecution = '" + mode + "'; " + sql);

    assertEquals(modesRun(), second == null ? List.of(mode) : List.of(mode, second));
    assertEquals(response.getExceptionsSize(), second == null ? 1 : 0);
    assertEquals(report(response).contains("run again as Pinot's"), "OFF".equals(second));
    assertEquals(report(response).contains("run again on the exact path"), "ON".equals(second));
    assertEquals(report(response).contains("merged join"), second == null);
    assertFalse(response.toJsonString().contains(Signature.OWN));
  }

  @Test
  public void anAnswerThatIsCutAgainFailsByName() throws Exception {
    answers.addAll(List.of(this::flagged, this::flagged));
    assertFailsWithNoRows(
        handle(MULTI + AUTO + JOIN), "SORTED_INCOMPLETE_RESULT: Pinot reached numGroupsLimit");

    answers.addAll(
        List.of(failing(QueryErrorCode.SERVER_RESOURCE_LIMIT_EXCEEDED, SPILL), this::flagged));
    assertFailsWithNoRows(handle(MULTI + AUTO + JOIN), "SORTED_SPILL_LIMIT: full");
    assertEquals(modesRun(), List.of("AUTO", "ON", "AUTO", "OFF"));
  }

  @Test
  public void aSecondRunHasOnlyTheTimeThatIsLeft() throws Exception {
    answers.add(this::flagged);
    handle(MULTI + AUTO + "SET timeoutMs = 999999; " + JOIN);
    assertTrue(Long.parseLong(given.get(1).getOptions().get("timeoutMs")) <= TIME_LEFT_MS);

    answers.add(
        report -> {
          report.setDeadline(0);
          return flagged(report);
        });
    assertFailsWithNoRows(handle(MULTI + AUTO + JOIN), "SORTED_INCOMPLETE_RESULT");
    assertEquals(given.size(), 3);
  }

  @Test
  public void onlyTheQueryCanAskForLess() throws Exception {
    answers.add(this::flagged);
    assertTrue(handle(AUTO + "SET minServerGroupTrimSize = 9; " + JOIN).isNumGroupsLimitReached());

    handle(
        MULTI + AUTO + "SET joinOverflowMode = 'BREAK'; SET usePhysicalOptimizer = true; " + JOIN);
    assertEquals(
        Stream.of("joinOverflowMode", "windowOverflowMode", "usePhysicalOptimizer")
            .map(given.get(1).getOptions()::get)
            .toList(),
        List.of("BREAK", "THROW", "false"));
  }

  @Test
  public void theRowsOfTheServersThatAnsweredAreNotAnAnswer() throws Exception {
    for (String mode : List.of("OFF", "AUTO")) {
      answers.add(
          report -> {
            BrokerResponse partial = flagged(report);
            partial
                .getExceptions()
                .add(new QueryProcessingException(QueryErrorCode.SERVER_NOT_RESPONDING, "one"));
            return partial;
          });
      assertEquals(
          handle(AUTO.replace("AUTO", mode) + JOIN).getResultTable() == null, mode.equals("AUTO"));
    }
  }

  @Test
  public void clausesThatPinotIgnoresAreRefused() throws Exception {
    for (String sql :
        List.of(
            MULTI + "SELECT k FROM a GROUP BY ROLLUP(k)",
            MULTI + "SELECT * FROM (SELECT k FROM a GROUP BY v, CUBE(k))",
            MULTI + "SELECT k FROM a GROUP BY GROUPING SETS ((k), ())",
            MULTI + "SELECT SUM(DISTINCT k) FROM a",
            MULTI + "SELECT v, avg(DISTINCT k) FROM a GROUP BY v",
            MULTI + "SELECT COUNT(DISTINCT k) OVER () FROM a",
            MULTI + "SELECT * FROM (SELECT k FROM a ORDER BY k LIMIT 0 OFFSET 5)",
            "SELECT k FROM a QUALIFY ROW_NUMBER() OVER (PARTITION BY v ORDER BY k) = 1",
            "SELECT k FROM a HAVING k > 1")) {
      assertFailsWithNoRows(handle(AUTO + sql), "SORTED_UNSUPPORTED_SQL: ");
      assertEquals(handle(sql).getExceptionsSize(), 0);
    }
  }

  @Test
  public void aSwitchThatOnlyServersHaveIsLearntFromThem() throws Exception {
    answers.add(
        report -> {
          report.add(ServerNote.line(true, ServerNote.GROUPS, ""));
          return new BrokerResponseNative();
        });

    assertTrue(report(handle("SELECT k FROM a")).startsWith("AUTO by the servers' config"));
    handle("SELECT k FROM a");
    handle("SELECT k FROM b");

    assertEquals(
        given.stream().map(it -> Exactness.isRequired(it.getOptions())).toList(),
        List.of(false, true, true, false));
  }

  @Test
  public void aServerWithoutThePluginIsSparedForAWhile() throws Exception {
    cluster.put(LiveMode.CLUSTER_KEY, "AUTO");
    answers.add(
        failing(
            QueryErrorCode.QUERY_EXECUTION,
            "No function SORTED_SERVER_PLUGIN_MISSING" + Signature.OWN));

    handle(MULTI + JOIN);
    assertTrue(report(handle(MULTI + JOIN)).contains("a server lacks the plugin"));
    nanos += Reruns.PAUSE.toNanos() + 1;
    handle(MULTI + JOIN);

    assertEquals(modesRun(), List.of("AUTO", "OFF", "OFF", "AUTO"));
  }

  @Test
  public void aResponseChangesOnlyInItsTraceInfo() throws Exception {
    BrokerResponseNativeV2 multiStage = new BrokerResponseNativeV2();
    multiStage.setRequestId("7");
    multiStage.setTimeUsedMs(9);
    for (BrokerResponse pinots : List.of(multiStage, BrokerResponseNative.NO_TABLE_RESULT)) {
      String before = pinots.toJsonString();
      answers.add(report -> pinots);
      String after = handle("SET sortedExecution = 'OFF'; " + JOIN).toJsonString();
      assertEquals(
          after,
          before.replace(
              "\"traceInfo\":{}", "\"traceInfo\":{\"sortedExecution\":\"OFF by the query\"}"));
      assertNotEquals(after, before);
      assertEquals(pinots.toJsonString(), before);
    }
  }

  private static Function<QueryReport, BrokerResponse> failing(
      QueryErrorCode code, String message) {
    return report -> {
      report.add(ServerNote.line(true, "join", ""));
      return new BrokerResponseNative(code, message);
    };
  }

  private BrokerResponse flagged(QueryReport report) {
    BrokerResponseNative response = new BrokerResponseNative();
    response.setResultTable(new ResultTable(Rows.ints(0), List.of()));
    response.setNumGroupsLimitReached(true);
    return response;
  }

  /** As a server reports it. */
  private static String signed(RuntimeException failure) {
    return Signature.on(failure, Map.of(Signature.OPTION, Signature.OWN)).getMessage();
  }

  private static RuntimeException crash() {
    return expectThrows(RuntimeException.class, () -> Key.START.get(0));
  }

  private static RuntimeException badCast() {
    return expectThrows(
        RuntimeException.class, () -> PinotDataType.STRING.toInt("SORTED_SPILL_LIMIT: x"));
  }

  private static void assertFailsWithNoRows(BrokerResponse response, String part) {
    assertTrue(
        response.getExceptions().get(0).getMessage().contains(part),
        response.getExceptions().toString());
    assertNull(response.getResultTable());
  }

  private List<String> modesRun() {
    return given.stream().map(it -> it.getOptions().get("sortedExecution")).toList();
  }

  private static String report(BrokerResponse response) {
    return response.getTraceInfo().getOrDefault(QueryReport.KEY, "");
  }

  private List<String> hints() {
    return SqlTree.findAll(given.get(0).getSqlNode(), SqlHint.class).stream()
        .map(it -> it.getName() + it.getOptionKVPairs())
        .toList();
  }

  private BrokerResponse handle(String sql) throws Exception {
    SqlNodeAndOptions parsed = CalciteSqlParser.compileToSqlNodeAndOptions(sql);
    return made.handle(
        parsed,
        new QueryInterceptor.Request() {
          @Override
          public BrokerResponse run(SqlNodeAndOptions statement) {
            given.add(statement);
            made.reportOf(statement.getOptions())
                .setDeadline(System.currentTimeMillis() + TIME_LEFT_MS);
            return answers.isEmpty()
                ? new BrokerResponseNative()
                : answers.remove().apply(made.reportOf(statement.getOptions()));
          }

          @Override
          public String sql() {
            return sql;
          }

          @Override
          public String database() {
            return parsed.getOptions().get("database");
          }
        });
  }

  private QueryInterceptor made(MergeMode own) {
    Map<String, String> names =
        Map.of("a", "a", "b", "b", "b_offline", "b_OFFLINE", "b_realtime", "b_REALTIME");
    TableCache tables =
        new Fake<>(TableCache.class)
            .on("isIgnoreCase", a -> true)
            .on("getActualTableName", a -> names.get(((String) a[0]).toLowerCase(Locale.ROOT)))
            .on("getActualLogicalTableName", a -> a[0].equals("logical") ? a[0] : null)
            .on(
                "getLogicalTableConfig",
                a ->
                    new LogicalTableConfigBuilder()
                        .setPhysicalTableConfigMap(Map.of("b_REALTIME", new PhysicalTableConfig()))
                        .build())
            .on("getTableConfig", a -> config((String) a[0]))
            .build();
    return new QueryInterceptor(new LiveSettings(tables, () -> cluster), own, () -> nanos);
  }

  private TableConfig config(String table) {
    return TableNameBuilder.isTableResource(table)
        ? new TableConfigBuilder(TableNameBuilder.getTableTypeFromTableName(table))
            .setTableName(table)
            .setCustomConfig(
                new TableCustomConfig(Map.of(LiveMode.TABLE_KEY, ofTables.getOrDefault(table, ""))))
            .build()
        : null;
  }
}
