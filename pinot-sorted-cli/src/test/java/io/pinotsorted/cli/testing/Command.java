package io.pinotsorted.cli.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import io.pinotsorted.cli.Main;
import io.pinotsorted.cli.Terminal;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** One run of {@code pinot-sorted}, in this process. */
public record Command(int status, String out, String err) {
  public static final String HINT = "/*+ joinOptions(join_strategy='sorted') */";

  public static Command run(String... arguments) {
    return run(new byte[0], Map.of(), arguments);
  }

  public static Command run(byte[] in, Map<String, String> environment, String... arguments) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    StringWriter err = new StringWriter();
    Terminal terminal =
        new Terminal(new ByteArrayInputStream(in), out, new PrintWriter(err), environment, false);
    int status = Main.run(terminal, arguments);
    return new Command(status, out.toString(UTF_8), err.toString());
  }

  /** Each folder is served as the table of its own name. */
  public static Command query(List<Path> tables, String sql, String... flags) {
    List<String> arguments = new ArrayList<>(List.of("query", sql));
    for (Path table : tables) {
      arguments.addAll(List.of("--table", table.getFileName() + "=" + table));
    }
    arguments.addAll(List.of(flags));
    return run(arguments.toArray(String[]::new));
  }

  /** The standard output of a run that succeeded. */
  public String output() {
    assertEquals(status, 0, err);
    return out;
  }

  /** The rows of CSV output, without the header, with a space between them. */
  public String rows() {
    return output().lines().skip(1).collect(Collectors.joining(" "));
  }

  /** A failure is one line, with no rows before it. */
  public void assertFails(String... parts) {
    assertEquals(status, 1, out + err);
    assertEquals(out, "");
    assertEquals(err.lines().count(), 1, err);
    assertContains(err, parts);
  }

  public static void assertContains(String text, String... parts) {
    for (String part : parts) {
      assertTrue(text.contains(part), "Expected '" + part + "' in: " + text);
    }
  }
}
