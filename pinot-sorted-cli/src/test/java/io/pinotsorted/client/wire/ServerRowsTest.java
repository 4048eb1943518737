package io.pinotsorted.client.wire;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.expectThrows;

import io.pinotsorted.cli.embedded.EmbeddedCluster;
import io.pinotsorted.cli.embedded.ProcessToken;
import io.pinotsorted.cli.testing.Command;
import io.pinotsorted.cli.testing.WithFolder;
import io.pinotsorted.client.sql.Scan;
import io.pinotsorted.client.sql.SelectionPlan;
import io.pinotsorted.client.sql.Statement;
import io.pinotsorted.core.stream.OrderedStream;
import io.pinotsorted.testkit.table.TestTable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.apache.pinot.spi.exception.QueryException;
import org.testng.annotations.Test;

public class ServerRowsTest extends WithFolder {
  /** A limit of 2 stands in for Pinot's greatest, which takes two billion rows to reach. */
  @Test
  public void aServerThatReachesPinotsCapOnRowsFailsTheQuery() throws IOException {
    Path table = new TestTable("t", "k INT").with("1 2 3").write(newFolder());
    Statement statement = Statement.parse("SELECT k FROM t ORDER BY k");
    try (EmbeddedCluster cluster = EmbeddedCluster.start(Map.of("t", table), 1, note -> {});
        Channels channels = new Channels(ProcessToken.CREDENTIALS);
        CallGroup calls = new CallGroup(channels, ReadAhead.FULL, statement.options())) {
      Scan scan = SelectionPlan.of(statement, cluster.catalog()).scan();
      assertEquals(scan.limitedTo(Statement.NO_LIMIT).getLimit(), Integer.MAX_VALUE);
      ServerCall call = calls.start(scan.routes().get(0), scan.limitedTo(2));
      OrderedStream rows =
          new ServerRows(call, new int[] {0}, Statement.NO_LIMIT, (route, schema) -> {})
              .inOrder(scan.order(scan.declaredSchema()));
      assertEquals(rows.next().size(), 2);
      Command.assertContains(
          expectThrows(QueryException.class, rows::next).getMessage(), "SORTED_INCOMPLETE_RESULT");
    }
  }
}
