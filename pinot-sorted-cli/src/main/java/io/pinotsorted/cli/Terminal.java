package io.pinotsorted.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.pinotsorted.cli.output.Values;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.util.Map;

/**
 * What the command sees of its process, so that a test can run it in its own.
 *
 * @param showsProgress whether {@code err} is a terminal that {@code out} does not write to
 */
public record Terminal(
    InputStream in,
    OutputStream out,
    PrintWriter err,
    Map<String, String> environment,
    boolean showsProgress) {

  static Terminal ofProcess() {
    return new Terminal(
        System.in,
        // System.out would swallow a failed write.
        new FileOutputStream(FileDescriptor.out),
        new PrintWriter(System.err, true, UTF_8),
        System.getenv(),
        // Java cannot tell whether standard error alone is a terminal; the launcher can.
        Boolean.getBoolean("pinotsorted.progress"));
  }

  /** Text that may quote a file name or a server, with any control characters escaped. */
  void note(String text) {
    text.lines().map(Values::printable).forEach(err::println);
    err.flush();
  }

  void print(String text) throws IOException {
    out.write(text.getBytes(UTF_8));
    out.flush();
  }

  /** The environment holds the token. */
  @Override
  public String toString() {
    return "Terminal";
  }
}
