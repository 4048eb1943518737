package io.pinotsorted.cli.load;

import static org.apache.pinot.spi.exception.QueryErrorCode.EXECUTION_TIMEOUT;
import static org.apache.pinot.spi.exception.QueryErrorCode.QUERY_CANCELLATION;
import static org.apache.pinot.spi.exception.QueryErrorCode.QUERY_SCHEDULING_TIMEOUT;
import static org.apache.pinot.spi.exception.QueryErrorCode.SERVER_RESOURCE_LIMIT_EXCEEDED;
import static org.apache.pinot.spi.exception.QueryErrorCode.SERVER_SEGMENT_MISSING;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import io.pinotsorted.cli.embedded.EmbeddedServer;
import io.pinotsorted.cli.embedded.ServerSettings;
import io.pinotsorted.orderby.flow.StreamPacing;
import io.pinotsorted.testkit.Seeds;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import org.apache.pinot.spi.accounting.QueryResourceTracker;
import org.apache.pinot.spi.accounting.ThreadAccountant;
import org.apache.pinot.spi.exception.QueryErrorCode;
import org.apache.pinot.spi.utils.CommonConstants.Accounting;
import org.testng.annotations.Test;

/** One server under load: every selection ends in right rows, or in the error that it was dealt. */
public class SelectionLoadTest {
  private static final String RIGHT = "right";
  private static final String RIGHT_ACROSS_A_CHANGE = "right across a replacement";
  private static final String MID_STREAM = " mid-stream";

  /** What befalls a query after its first few blocks. */
  private enum Fault {
    NONE,
    SLOW_READER,
    READER_CANCELS,
    READER_DISCONNECTS,
    SHORT_DEADLINE(EXECUTION_TIMEOUT, QUERY_SCHEDULING_TIMEOUT),
    READER_STALLS_PAST_DEADLINE(EXECUTION_TIMEOUT, QUERY_SCHEDULING_TIMEOUT),
    SERVER_CANCELS(QUERY_CANCELLATION);

    private final List<QueryErrorCode> errors;

    Fault(QueryErrorCode... errors) {
      this.errors = List.of(errors);
    }
  }

  @Test(dataProviderClass = Storm.class, dataProvider = "seeds")
  public void queriesMeetFaultsWhileTablesChange(long seed) throws Exception {
    try (Site site = new Site()) {
      ThreadAccountant accountant = site.accountant(Map.of());
      EmbeddedServer server = site.server(new ServerSettings().accountant(accountant));
      List<LiveTable> tables =
          List.of(
              LiveTable.plain(List.of(server), site.segments(), seed),
              LiveTable.upsert(server, site.segments(), seed));
      Set<String> endings =
          Set.of(
              RIGHT,
              RIGHT_ACROSS_A_CHANGE,
              "READER_CANCELS" + MID_STREAM,
              "READER_DISCONNECTS" + MID_STREAM,
              "EXECUTION_TIMEOUT" + MID_STREAM,
              "QUERY_CANCELLATION" + MID_STREAM);
      new Storm(seed, 250, endings)
          .run(tables, random -> withFault(server, accountant, Seeds.pick(random, tables), random));
    }
  }

  @Test(dataProviderClass = Storm.class, dataProvider = "seeds")
  public void theAccountantKillsQueriesThatUseTooMuchCpu(long seed) throws Exception {
    underAccountant(
        seed,
        "CPU time based killed",
        Map.of(
            Accounting.CONFIG_OF_CPU_TIME_BASED_KILLING_ENABLED,
            true,
            Accounting.CONFIG_OF_CPU_TIME_BASED_KILLING_THRESHOLD_MS,
            20));
  }

  @Test(dataProviderClass = Storm.class, dataProvider = "seeds")
  public void theAccountantKillsQueriesWhenTheHeapRunsShort(long seed) throws Exception {
    underAccountant(
        seed,
        "OOM killed",
        Map.of(
            Accounting.CONFIG_OF_OOM_PROTECTION_KILLING_QUERY,
            true,
            Accounting.CONFIG_OF_CRITICAL_LEVEL_HEAP_USAGE_RATIO,
            0.0,
            Accounting.CONFIG_OF_MIN_MEMORY_FOOTPRINT_TO_KILL_RATIO,
            (4 << 20) / (double) Runtime.getRuntime().maxMemory()));
  }

  /** The second wave shows that the first gave its places back. */
  @Test
  public void onlySoManyStalledReadersMayHoldSegments() throws Exception {
    int places = 3;
    try (Site site = new Site()) {
      EmbeddedServer server =
          site.server(new ServerSettings().config(StreamPacing.MAX_WAITING_STREAMS.name(), places));
      LiveTable table = LiveTable.plain(List.of(server), site.segments(), 0);
      for (int wave = 0; wave < 2; wave++) {
        List<Call> calls = new ArrayList<>();
        for (int i = 0; i < Storm.CLIENTS; i++) {
          calls.add(
              new Call(server, table, Selection.everything(300), Call.NO_DEADLINE_MILLIS, true));
        }
        for (Call call : calls) {
          call.read(1);
        }
        Leftovers.awaitNone(
            () -> server.runningQueries() > places ? List.of("stalled queries") : List.of());
        int served = 0;
        for (Call call : calls) {
          try (call) {
            call.readToEnd();
            call.checkRows();
            served += call.errors().isEmpty() ? 1 : 0;
            assertAllMention(call.errors().values(), "SORTED_TOO_MANY_WAITING_STREAMS");
          }
        }
        assertEquals(served, places);
      }
    }
  }

  private static String withFault(
      EmbeddedServer server, ThreadAccountant accountant, LiveTable table, SplittableRandom random)
      throws Exception {
    Selection selection = Selection.random(random);
    Fault fault = Seeds.pick(random, List.of(Fault.values()));
    long timeoutMs =
        fault.errors.contains(EXECUTION_TIMEOUT) ? random.nextInt(1, 600) : Call.NO_DEADLINE_MILLIS;
    // If a query is ended while Pinot serialises a single block, the reader gets a bare INTERNAL.
    boolean streamed = !fault.errors.isEmpty() || random.nextInt(4) > 0;
    try (Call call = new Call(server, table, selection, timeoutMs, streamed)) {
      call.read(random.nextInt(4));
      Thread.sleep(random.nextInt(10));
      switch (fault) {
        case SLOW_READER -> Thread.sleep(random.nextInt(200));
        case READER_STALLS_PAST_DEADLINE -> Thread.sleep(timeoutMs);
        case READER_CANCELS -> {
          call.cancel();
          // The connection stays, so that only the cancellation can end the query.
          Leftovers.awaitNone(
              () -> running(accountant, call).isEmpty() ? List.of() : List.of("a cancelled query"));
        }
        case READER_DISCONNECTS -> call.disconnect();
        case SERVER_CANCELS ->
            running(accountant, call)
                .forEach(it -> it.getExecutionContext().terminate(QUERY_CANCELLATION, "Cancelled"));
        default -> {}
      }
      if (fault != Fault.READER_CANCELS && fault != Fault.READER_DISCONNECTS) {
        call.readToEnd();
      }
      return ending(call, fault.name(), fault.errors);
    } catch (AssertionError | RuntimeException e) {
      throw new AssertionError(
          "%s on %s, streamed: %s. %s".formatted(fault, selection.sql(table.name()), streamed, e),
          e);
    }
  }

  private static void underAccountant(long seed, String reason, Map<String, Object> limits)
      throws Exception {
    try (Site site = new Site()) {
      EmbeddedServer server = site.server(new ServerSettings().accountant(site.accountant(limits)));
      LiveTable table = LiveTable.plain(List.of(server), site.segments(), seed);
      new Storm(seed, 64, Set.of(RIGHT, SERVER_RESOURCE_LIMIT_EXCEEDED.name() + MID_STREAM))
          .run(
              List.of(),
              random -> {
                // A block for each row makes a query costly long after it has been planned.
                Selection selection =
                    random.nextInt(4) == 0 ? Selection.everything(1) : Selection.random(random);
                try (Call call =
                    new Call(server, table, selection, Call.NO_DEADLINE_MILLIS, true)) {
                  call.readToEnd();
                  assertAllMention(call.errors().values(), reason);
                  return ending(call, "", List.of(SERVER_RESOURCE_LIMIT_EXCEEDED));
                }
              });
    }
  }

  /** Checks the call's rows and errors, and names how it ended. */
  private static String ending(Call call, String ifUnread, List<QueryErrorCode> fairErrors) {
    Map<Integer, List<History.View>> views = call.checkRows();
    Set<QueryErrorCode> unfair = EnumSet.noneOf(QueryErrorCode.class);
    unfair.addAll(call.errors().keySet());
    fairErrors.forEach(unfair::remove);
    if (History.anyDropped(views)) {
      unfair.remove(SERVER_SEGMENT_MISSING);
    }
    assertTrue(unfair.isEmpty(), "Unexpected errors: " + call.errors());
    if (call.hasEnded() && call.errors().isEmpty()) {
      return views.values().stream().anyMatch(it -> it.size() > 1) ? RIGHT_ACROSS_A_CHANGE : RIGHT;
    }
    String cause = call.errors().keySet().stream().map(Enum::name).findFirst().orElse(ifUnread);
    return call.numRows() > 0 ? cause + MID_STREAM : cause;
  }

  private static List<? extends QueryResourceTracker> running(
      ThreadAccountant accountant, Call call) {
    return accountant.getQueryResources().values().stream()
        .filter(query -> query.getExecutionContext().getRequestId() == call.requestId())
        .toList();
  }

  private static void assertAllMention(Collection<String> messages, String cause) {
    messages.forEach(message -> assertTrue(message.contains(cause), message));
  }
}
