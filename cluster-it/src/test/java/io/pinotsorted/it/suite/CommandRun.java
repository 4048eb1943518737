package io.pinotsorted.it.suite;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.testng.Assert.assertEquals;

import io.pinotsorted.cli.Main;
import io.pinotsorted.cli.Terminal;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.commons.collections4.ListUtils;
import org.apache.pinot.spi.utils.JsonUtils;

/** One run of {@code pinot-sorted}, in this process. */
record CommandRun(int status, String out, String err) {
  /** {@code token} may be null. */
  static CommandRun query(String token, String sql, List<String> flags) {
    return of(token, ListUtils.union(List.of("query", "--format", "jsonl", sql), flags));
  }

  static CommandRun inspect(List<String> flags) {
    return of(null, ListUtils.union(List.of("inspect"), flags));
  }

  private static CommandRun of(String token, List<String> arguments) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    StringWriter err = new StringWriter();
    Map<String, String> environment = token == null ? Map.of() : Map.of("PINOT_AUTH_TOKEN", token);
    int status =
        Main.run(
            new Terminal(
                InputStream.nullInputStream(), out, new PrintWriter(err, true), environment, false),
            arguments.toArray(String[]::new));
    return new CommandRun(status, out.toString(UTF_8), err.toString());
  }

  /** The rows of a run that succeeded, whose values are all whole numbers. */
  List<List<Object>> rows() throws IOException {
    assertEquals(status, 0, err);
    List<List<Object>> rows = new ArrayList<>();
    for (String line : out.lines().toList()) {
      List<Object> row = new ArrayList<>();
      JsonUtils.stringToJsonNode(line)
          .forEach(cell -> row.add(cell.isNull() ? null : cell.asLong()));
      rows.add(row);
    }
    return rows;
  }

  String output() {
    assertEquals(status, 0, out + err);
    return out;
  }

  void assertFailsWithNoRows(String code) {
    assertEquals(status, 1, err);
    ClusterTest.assertContains(err, code);
    assertEquals(out, "");
  }
}
