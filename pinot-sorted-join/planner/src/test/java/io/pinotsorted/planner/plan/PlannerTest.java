package io.pinotsorted.planner.plan;

import static io.pinotsorted.planner.plan.Plans.below;
import static io.pinotsorted.planner.plan.Plans.call;
import static io.pinotsorted.planner.plan.Plans.column;
import static io.pinotsorted.planner.plan.Plans.count;
import static io.pinotsorted.planner.plan.Plans.in;
import static io.pinotsorted.planner.plan.Plans.join;
import static io.pinotsorted.planner.plan.Plans.latest;
import static io.pinotsorted.planner.plan.Plans.nestedLoop;
import static io.pinotsorted.planner.plan.Plans.plan;
import static io.pinotsorted.planner.plan.Plans.table;
import static io.pinotsorted.planner.plan.Plans.text;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertThrows;
import static org.testng.Assert.assertTrue;

import io.pinotsorted.join.spec.JoinType;
import io.pinotsorted.planner.step.Step;
import io.pinotsorted.planner.tree.Expr;
import io.pinotsorted.planner.tree.Node;
import io.pinotsorted.planner.tree.Nodes;
import io.pinotsorted.planner.tree.Operator;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.testng.annotations.Test;

/** What the planner makes of Pinot's plans, given only what is known of the tables. */
public class PlannerTest {
  private static final Node EVENTS =
      table(3_000_000, 2, "ts^^:3000000", "device:2000", "user:500000");
  private static final Node DEVICES = table(2_000, 1, "id^:2000", "country:20");
  private static final Node ORDERS = table(3_000_000, 2, "order^:3000000", "amount:10000");
  private static final Node PAYMENTS = table(3_000_000, 2, "paid^:3000000", "fee:10000");
  private static final Node TINY = table(200, 2, "k^:200", "v:10");

  @Test
  public void orderAndALimitPassThroughASmallTable() {
    assertEquals(
        text(latest(join(JoinType.INNER, EVENTS, "device", DEVICES, "id"), 50, "ts")),
        """
        STREAMING LIMIT 50
          SORTED_MERGE_RECEIVE(HASH_DISTRIBUTED) [ts DESC]
            PACED_SEND LIMIT 50
              SORTED_LOOKUP_JOIN(INNER) [left.device = right.id] build=right
                SORTED_MERGE_RECEIVE(SINGLETON) [ts DESC]
                  SORTED_SCAN [ts DESC]
                PACED_RECEIVE(BROADCAST_DISTRIBUTED)
                  COLUMNAR_SCAN
        """);
  }

  @Test
  public void theSmallTableMayBeOnTheLeftAndGiveALaterKey() {
    assertEquals(
        text(latest(join(JoinType.RIGHT, DEVICES, "id", EVENTS, "device"), 50, "ts", "country")),
        """
        STREAMING LIMIT 50
          SORTED_MERGE_RECEIVE(HASH_DISTRIBUTED) [ts DESC, country DESC]
            PACED_SEND LIMIT 50
              RANGE_SORT [ts DESC, country DESC]
                SORTED_LOOKUP_JOIN(RIGHT) [left.id = right.device] build=left
                  PACED_RECEIVE(BROADCAST_DISTRIBUTED)
                    COLUMNAR_SCAN
                  SORTED_MERGE_RECEIVE(SINGLETON) [ts DESC] in ranges
                    SORTED_SCAN [ts DESC] in ranges
        """);
  }

  @Test
  public void aSideWhoseUnmatchedRowsAreKeptIsNeverBroadcast() {
    assertEquals(
        text(count(join(JoinType.LEFT, DEVICES, "id", EVENTS, "device"), false)),
        """
        groupby
          exchange
            COLUMNAR_AGGREGATE
              SORTED_LOOKUP_JOIN(LEFT) [left.id = right.device] build=left
                PACED_RECEIVE(HASH_DISTRIBUTED)
                  COLUMNAR_SCAN
                PACED_RECEIVE(HASH_DISTRIBUTED)
                  COLUMNAR_SCAN
        """);
  }

  @Test
  public void fewKeysFilterTheLargeSidesScan() {
    assertEquals(
        text(
            count(
                join(JoinType.INNER, EVENTS, "device", below(DEVICES, "country", 1), "id"), false)),
        """
        groupby
          exchange
            COLUMNAR_AGGREGATE
              SORTED_LOOKUP_JOIN(INNER) [left.device = right.id] build=right
                PACED_RECEIVE(SINGLETON)
                  PACED_SEND AFTER KEYS
                    COLUMNAR_SCAN
                PACED_RECEIVE(BROADCAST_DISTRIBUTED)
                  COLUMNAR_SCAN
        """);
  }

  @Test
  public void fewKeysStillFilterOnceAJoinHasRepeatedThem() {
    Node few = below(table(3_000_000, 2, "buyer^:500000", "age:1000000"), "age", 100);
    Node repeated = nestedLoop(few, DEVICES, pairs -> new Expr.Literal(ColumnDataType.BOOLEAN, 1));
    String plan = text(count(join(JoinType.INNER, repeated, "buyer", EVENTS, "user"), false));
    assertTrue(plan.contains("AFTER KEYS"), plan);
  }

  @Test
  public void onlyAJoinUnderNoLimitIsToldThatItIsReadToItsEnd() {
    Node joined = join(JoinType.SEMI, ORDERS, "order", PAYMENTS, "paid");
    assertTrue(mergeIn(count(joined, false)).readToEnd());
    assertFalse(mergeIn(latest(joined, 10, "order")).readToEnd());
  }

  @Test
  public void onlyASenderThatNoLimitOrSeekSparesIsToldThatItIsReadToItsEnd() {
    Node joined = join(JoinType.INNER, ORDERS, "order", PAYMENTS, "paid");
    assertEquals(sendersReadToEnd(count(joined, false)), 2);
    assertEquals(sendersReadToEnd(latest(joined, 10, "order")), 0);
    // The estimate says that this limit is never reached.
    assertEquals(sendersReadToEnd(latest(joined, 5_000_000)), 0);
    // A sort reads all of its input.
    assertEquals(sendersReadToEnd(latest(joined, 10, "amount")), 2);
    Node few = below(PAYMENTS, "fee", 1);
    assertEquals(
        sendersReadToEnd(count(join(JoinType.INNER, ORDERS, "order", few, "paid"), false)), 1);
  }

  @Test
  public void aFilterThatSeemsToKeepMostRowsMayStillCauseSeeksAllTheWayDown() {
    Node most = below(PAYMENTS, "fee", 9000);
    Node joined =
        join(JoinType.INNER, ORDERS, "order", table(3_000_000, 2, "sent^:3000000"), "sent");
    Node query = count(join(JoinType.SEMI, joined, "order", most, "paid"), false);
    assertEquals(sendersReadToEnd(query), 0);
    assertTrue(mergeIn(query).readToEnd());
  }

  private static long sendersReadToEnd(Node query) {
    return Nodes.all(plan(query, () -> {}).node()).stream()
        .filter(
            node ->
                node.operator() instanceof Operator.Own own
                    && own.step() instanceof Step.Send send
                    && send.readToEnd())
        .count();
  }

  private static Step.MergeJoin mergeIn(Node query) {
    Node node = plan(query, () -> {}).node();
    while (true) {
      if (node.operator() instanceof Operator.Own own
          && own.step() instanceof Step.MergeJoin merge) {
        return merge;
      }
      node = node.inputs().get(0);
    }
  }

  @Test
  public void largeSortedTablesMergeAndTheirGroupsNeedNoShuffle() {
    assertEquals(
        text(count(join(JoinType.INNER, ORDERS, "order", PAYMENTS, "paid"), true, "order")),
        """
        SORTED_AGGREGATE(FINAL) [order] in ranges
          SORTED_MERGE_RECEIVE(HASH_DISTRIBUTED) [order] in ranges (direct)
            SORTED_AGGREGATE(PARTIAL) [order] in ranges
              SORTED_MERGE_JOIN(INNER) [left.order = right.paid] seeks=left,right
                SORTED_MERGE_RECEIVE(HASH_DISTRIBUTED) [order] in ranges
                  SORTED_SCAN [order] in ranges
                SORTED_MERGE_RECEIVE(HASH_DISTRIBUTED) [paid] in ranges
                  SORTED_SCAN [paid] in ranges
        """);
  }

  @Test
  public void rowsThatABroadcastLeftInPlaceAreShuffledAfterAll() {
    Node groups = count(join(JoinType.INNER, EVENTS, "device", DEVICES, "id"), true, "device");
    assertTrue(
        text(groups).contains("SINGLETON") && !text(groups).contains("(direct)"), text(groups));
  }

  @Test
  public void soAreThoseThatAnOuterJoinPads() {
    Node groups = count(join(JoinType.FULL, TINY, "k", table(200, 2, "j:200"), "j"), true, "k");
    assertFalse(text(groups).contains("(direct)"), text(groups));
  }

  @Test
  public void manyGroupsWithNoOrderAreHashedAndNotSorted() {
    assertEquals(
        text(count(EVENTS, false, "user")),
        """
        HASH_AGGREGATE(FINAL)
          PACED_RECEIVE(HASH_DISTRIBUTED)
            HASH_AGGREGATE(PARTIAL)
              COLUMNAR_SCAN
        """);
  }

  @Test
  public void anInWithFewKeysStaysAFilterAndOneWithManyIsAJoin() {
    assertEquals(
        text(count(in(ORDERS, "order", table(200, 2, "k:200")), false)),
        """
        groupby
          exchange
            groupby
              join
                exchange
        """);
    assertEquals(
        text(count(in(ORDERS, "order", table(2_000_000, 2, "k^:2000000")), false)),
        """
        groupby
          exchange
            COLUMNAR_AGGREGATE
              SORTED_MERGE_JOIN(SEMI) [left.order = right.k] seeks=left,right
                SORTED_MERGE_RECEIVE(HASH_DISTRIBUTED) [order] in ranges
                  SORTED_SCAN [order] in ranges
                SORTED_MERGE_RECEIVE(HASH_DISTRIBUTED) [k] in ranges
                  SORTED_SCAN [k] in ranges
        """);
  }

  @Test
  public void nullSafeEqualityAndOneThatEveryBranchHasAreKeys() {
    Node nullSafe =
        nestedLoop(
            ORDERS,
            PAYMENTS,
            pair -> call("IS_NOT_DISTINCT_FROM", column(pair, "order"), column(pair, "paid")));
    assertTrue(
        text(nullSafe).contains("MERGE_JOIN(INNER) [left.order IS NOT DISTINCT FROM right.paid]"),
        text(nullSafe));
    Node branches =
        nestedLoop(
            EVENTS,
            DEVICES,
            pair -> {
              Expr equal = call("EQUALS", column(pair, "id"), column(pair, "device"));
              Expr less = call("LESS_THAN", column(pair, "user"), column(pair, "country"));
              return call(
                  "OR",
                  call("AND", equal, less),
                  call("AND", call("IS_NULL", column(pair, "ts")), equal));
            });
    assertTrue(text(branches).contains("[left.device = right.id, residual]"), text(branches));
  }

  @Test
  public void fewRowsAreLeftToPinotUnlessTheModeOrACapSaysOtherwise() {
    Node query = count(join(JoinType.INNER, TINY, "k", table(200, 2, "j^:200"), "j"), false, "v");
    assertEquals(
        plan(query, () -> {}).decisions().stream().map(Plan.Decision::line).toList(),
        List.of(
            "left to Pinot: groups by t.v (estimated to cost less there)",
            "left to Pinot: join on t.k = t.j (estimated to cost less there)"));
    assertTrue(
        plan(query, () -> {}, "sortedExecution", "ON").decisions().stream()
            .allMatch(Plan.Decision::merged));
    assertTrue(
        plan(query, () -> {}, "maxRowsInJoin", "50", "numGroupsLimit", "5").decisions().stream()
            .allMatch(Plan.Decision::merged));
    assertFalse(
        plan(
                join(JoinType.INNER, ORDERS, "order", PAYMENTS, "paid"),
                () -> {},
                "sortedExecution",
                "OFF")
            .isMerged());
  }

  @Test
  public void pinotsCapHoldsForEachWorker() {
    Node query =
        join(JoinType.INNER, table(200, 10, "k:200"), "k", table(2_000, 10, "j:2000"), "j");
    assertFalse(plan(query, () -> {}, "maxRowsInJoin", "1000").isMerged());
    assertTrue(plan(query, () -> {}, "maxRowsInJoin", "100").isMerged());
  }

  @Test
  public void largeUnsortedSidesAreHashedAndNotSorted() {
    Node query =
        count(
            join(
                JoinType.INNER,
                table(20_000_000, 10, "k:2000000"),
                "k",
                table(2_000_000, 10, "j:2000000"),
                "j"),
            false);
    assertEquals(
        text(query),
        """
        groupby
          exchange
            COLUMNAR_AGGREGATE
              SORTED_LOOKUP_JOIN(INNER) [left.k = right.j] build=right
                PACED_RECEIVE(HASH_DISTRIBUTED)
                  COLUMNAR_SCAN
                PACED_RECEIVE(HASH_DISTRIBUTED)
                  COLUMNAR_SCAN
        """);
  }

  @Test
  public void aHintIsAConstraint() {
    assertTrue(
        text(join(JoinType.INNER, EVENTS, "device", DEVICES, "id", "join_strategy", "sorted"))
            .startsWith("SORTED_MERGE_JOIN"));
    assertTrue(
        text(join(JoinType.INNER, ORDERS, "order", PAYMENTS, "paid", "join_strategy", "hash"))
            .startsWith("join"));
    assertFalse(
        text(join(
                JoinType.INNER, EVENTS, "device", DEVICES, "id", "left_distribution_type", "hash"))
            .contains("BROADCAST"));
  }

  @Test
  public void theWorkGrowsWithThePlanAndStopsAtTheDeadline() {
    assertTrue(questionsForChainOf(200) < 2.2 * questionsForChainOf(100));
    Runnable expired =
        () -> {
          throw new IllegalStateException("The time is up");
        };
    assertThrows(IllegalStateException.class, () -> plan(TINY, expired));
  }

  private static int questionsForChainOf(int operators) {
    Node rows = ORDERS;
    for (int i = 0; i < operators / 2; i++) {
      rows = count(join(JoinType.INNER, rows, "order", PAYMENTS, "paid"), false, "order", "fee");
    }
    AtomicInteger questions = new AtomicInteger();
    plan(latest(rows, 10, "order"), questions::incrementAndGet);
    return questions.get();
  }
}
