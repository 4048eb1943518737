package io.pinotsorted.cli.load;

import static org.testng.Assert.assertTrue;
import static org.testng.Assert.expectThrows;

import io.pinotsorted.cli.embedded.EmbeddedServer;
import io.pinotsorted.cli.embedded.ProcessToken;
import io.pinotsorted.cli.embedded.ServerSettings;
import io.pinotsorted.client.OrderedRows;
import io.pinotsorted.client.catalog.Catalog;
import io.pinotsorted.client.run.Session;
import io.pinotsorted.testkit.Seeds;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import org.apache.pinot.spi.exception.QueryException;
import org.testng.annotations.Test;

/** One ordered reader, shared by many threads, over two servers. */
public class ReaderLoadTest {
  private static final int STREAMS_AT_DEATH = 6;
  private static final ThreadLocal<History.Start> ROUTING = new ThreadLocal<>();

  private enum Fault {
    NONE("nothing"),
    CLOSED_EARLY("nothing"),
    INTERRUPTED("(?i)interrupted"),
    TIMED_OUT("(?i)timeout|timed out|timing out");

    private final String message;

    Fault(String message) {
      this.message = message;
    }
  }

  @Test(dataProviderClass = Storm.class, dataProvider = "seeds")
  public void queriesMeetFaultsWhileTheTableChanges(long seed) throws Exception {
    try (Site site = new Site()) {
      LiveTable table = LiveTable.plain(twoServers(site), site.segments(), seed);
      try (Session session = new Session(routing(table), ProcessToken.CREDENTIALS)) {
        new Storm(seed, 150, Set.of("right", "CLOSED_EARLY", "INTERRUPTED", "TIMED_OUT"))
            .run(List.of(table), random -> withFault(session, table, random));
        site.awaitIdle();
      }
    }
  }

  @Test
  public void aServerDiesMidStream() throws Exception {
    try (Site site = new Site()) {
      List<EmbeddedServer> servers = twoServers(site);
      LiveTable table = LiveTable.plain(servers, site.segments(), 0);
      Selection selection = Selection.everything(100);
      // So wide that no result fits in what a server may send ahead.
      String sql = selection.sql(table.name()).replace(" FROM", ", repeat(note, 30) FROM");
      try (Session session = new Session(routing(table), ProcessToken.CREDENTIALS)) {
        List<OrderedRows> open = new ArrayList<>();
        for (int i = 0; i < STREAMS_AT_DEATH; i++) {
          open.add(session.query(sql));
          assertTrue(open.get(i).hasNext());
        }
        servers.get(1).close();
        for (OrderedRows rows : open) {
          List<Row> read = new ArrayList<>();
          String message =
              expectThrows(QueryException.class, () -> read(rows, Integer.MAX_VALUE, read))
                  .getMessage();
          assertTrue(message.startsWith("SORTED_SERVER_FAILED"), message);
          assertTrue(message.contains(":" + servers.get(1).port()), message);
          selection.check(read, false, table.since(ROUTING.get()));
        }
        site.awaitIdle();
      }
    }
  }

  private static String withFault(Session session, LiveTable table, SplittableRandom random)
      throws InterruptedException {
    Selection selection = Selection.random(random);
    Fault fault = Seeds.pick(random, List.of(Fault.values()));
    int timeoutMs = fault == Fault.TIMED_OUT ? random.nextInt(1, 600) : Call.NO_DEADLINE_MILLIS;
    String sql = "SET timeoutMs=%d; %s".formatted(timeoutMs, selection.sql(table.name()));
    List<Row> read = new ArrayList<>();
    boolean complete = false;
    QueryException failure = null;
    try (OrderedRows rows = session.query(sql)) {
      read(rows, random.nextInt(500), read);
      if (fault == Fault.INTERRUPTED) {
        Thread.currentThread().interrupt();
      } else if (fault == Fault.TIMED_OUT) {
        Thread.sleep(random.nextInt(timeoutMs + 1));
      }
      complete = fault != Fault.CLOSED_EARLY && read(rows, Integer.MAX_VALUE, read);
    } catch (QueryException e) {
      failure = e;
    } finally {
      if (fault == Fault.INTERRUPTED) {
        Thread.interrupted();
      }
    }
    Map<Integer, List<History.View>> views = table.since(ROUTING.get());
    try {
      selection.check(read, complete, views);
    } catch (AssertionError e) {
      throw new AssertionError("%s on %s. %s".formatted(fault, sql, e), e);
    }
    if (failure == null) {
      return complete ? "right" : fault.name();
    }
    if (failure.getMessage().contains("SORTED_INCOMPLETE_RESULT") && History.anyDropped(views)) {
      return "segment dropped";
    }
    if (!failure.getMessage().matches("(?s).*(" + fault.message + ").*")) {
      throw new AssertionError("%s on %s. %s".formatted(fault, sql, failure), failure);
    }
    return fault.name();
  }

  /** Returns whether the rows have ended. */
  private static boolean read(OrderedRows rows, int most, List<Row> into) {
    for (int i = 0; i < most; i++) {
      if (!rows.hasNext()) {
        return true;
      }
      into.add(Row.of(Row.COLUMNS, rows.next()));
    }
    return false;
  }

  /** Routes each query afresh, as a broker would, and leaves its thread a note of how. */
  private static Catalog routing(LiveTable table) {
    return name -> {
      ROUTING.set(table.start());
      return table.routed(ROUTING.get());
    };
  }

  private static List<EmbeddedServer> twoServers(Site site) throws Exception {
    return List.of(site.server(new ServerSettings()), site.server(new ServerSettings()));
  }
}
