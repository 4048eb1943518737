package io.pinotsorted.it.reader;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertNotEquals;
import static org.testng.Assert.assertThrows;
import static org.testng.Assert.assertTrue;
import static org.testng.Assert.expectThrows;

import com.sun.net.httpserver.HttpServer;
import io.pinotsorted.cli.files.ScratchFolder;
import io.pinotsorted.client.OrderedReader;
import io.pinotsorted.client.OrderedRows;
import io.pinotsorted.it.cluster.Await;
import io.pinotsorted.it.cluster.BuildOutput;
import java.io.BufferedReader;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import org.apache.pinot.spi.exception.QueryException;
import org.testng.SkipException;
import org.testng.annotations.AfterClass;
import org.testng.annotations.AfterMethod;
import org.testng.annotations.BeforeClass;
import org.testng.annotations.Test;

/** Readers against two server processes, which hold the even and the odd keys of one table. */
@Test(timeOut = 300_000)
public class SeparateServersIT {
  private static final int HALF = 300_000;
  private static final int PART_ROWS = 4_000;

  /** About 75 MB from each server. */
  private static final String ALL = "SELECT k, concat(s, k, '') AS wide FROM t ORDER BY k";

  private final ServerProcess[] servers = new ServerProcess[2];
  private ScratchFolder scratch;
  private Installation installation;
  private HttpServer controller;
  private OrderedReader reader;

  @BeforeClass
  void start() throws IOException {
    scratch = new ScratchFolder();
    installation = new Installation(scratch.newFolder());
    String text = "x".repeat(230);
    for (int i = 0; i < servers.length; i++) {
      int parity = i;
      Tables.writeSegment(
          folder(i), "t_" + i, HALF, row -> new Object[] {2L * row + parity, 0, text});
      servers[i] = new ServerProcess(folder(i));
    }
    controller = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    controller.createContext(
        "/",
        exchange -> {
          byte[] body =
              controllerAnswer(exchange.getRequestURI().getPath())
                  .replace('\'', '"')
                  .getBytes(UTF_8);
          exchange.sendResponseHeaders(200, body.length);
          exchange.getResponseBody().write(body);
          exchange.close();
        });
    controller.start();
    reader = OrderedReader.builder().controller(URI.create(controllerUrl())).build();
  }

  @AfterMethod
  void serversComeToRest() throws IOException {
    for (ServerProcess server : servers) {
      Await.until("the server has let go of the query and its segment", server::isIdle);
    }
  }

  @AfterClass(alwaysRun = true)
  void stop() {
    Stream.of(servers).filter(Objects::nonNull).forEach(ServerProcess::close);
    controller.stop(0);
    reader.close();
    scratch.close();
  }

  public void aStalledReaderLaterGetsEveryRow() throws IOException {
    try (OrderedRows stalled = reader.query(ALL);
        OrderedRows other = reader.query(ALL)) {
      assertEquals(read(other, 0), 2 * HALF);
      assertFalse(servers[0].isIdle());
      assertEquals(read(stalled, 0), 2 * HALF);
    }
  }

  public void aStalledServerHoldsTheStreamUntilItGoesOn() throws Exception {
    try (OrderedRows rows = reader.query(ALL)) {
      assertEquals(rows.next()[0], 0L);
      servers[1].signal("STOP");
      CompletableFuture<Long> rest = CompletableFuture.supplyAsync(() -> read(rows, 1));
      try {
        assertThrows(TimeoutException.class, () -> rest.get(3, TimeUnit.SECONDS));
        assertFalse(servers[0].isIdle());
      } finally {
        servers[1].signal("CONT");
      }
      assertEquals(rest.get(), 2 * HALF);
    }
  }

  public void aServerThatStaysStalledFailsTheStreamAtItsDeadline() throws Exception {
    servers[1].signal("STOP");
    try {
      QueryException failure =
          expectThrows(
              QueryException.class, () -> read(reader.query("SET timeoutMs=1000; " + ALL), 0));
      assertTrue(failure.getMessage().startsWith("SORTED_SERVER_FAILED"), failure.getMessage());
    } finally {
      servers[1].signal("CONT");
    }
  }

  public void aKilledServerFailsTheCommandAfterRowsThatWereRight() throws Exception {
    Process command = export();
    BufferedReader lines = command.inputReader(UTF_8);
    assertEquals(lines.readLine(), "k,wide");
    int port = servers[1].address().getPort();
    servers[1].close();
    try {
      long next = 0;
      for (String line = lines.readLine(); line != null; line = lines.readLine()) {
        assertEquals(line, next + "," + "x".repeat(230) + next++);
      }
      assertTrue(next < 2 * HALF);
      assertEquals(command.waitFor(), 1);
      assertTrue(
          installation
              .errors()
              .matches("pinot-sorted: SORTED_SERVER_FAILED: server 127.0.0.1:" + port + " .*\n"),
          installation.errors());
    } finally {
      servers[1] = new ServerProcess(folder(1));
    }
  }

  /** Each try is killed, or loses a server, some time after it has added a part. */
  public void anExportSurvivesKillsAtRandomPoints() throws Exception {
    Random random = new Random(Long.getLong("soak.seed", 1));
    Path folder = scratch.newFolder();
    for (int attempt = 0; attempt < 4; attempt++) {
      int before = parts(folder).size();
      Process command = exportTo(folder);
      Await.until("a part is added", () -> parts(folder).size() > before || !command.isAlive());
      Thread.sleep(random.nextInt(100));
      if (attempt % 2 == 0) {
        command.destroyForcibly();
      } else {
        int victim = random.nextInt(servers.length);
        servers[victim].close();
        servers[victim] = new ServerProcess(folder(victim));
      }
      assertNotEquals(command.waitFor(), 0, installation.errors());
      assertTrue(readParts(folder) > 0);
      assertFalse(Files.exists(folder.resolve("_SUCCESS")));
    }
    assertEquals(exportTo(folder).waitFor(), 0, installation.errors());
    assertEquals(readParts(folder), 2 * HALF);
    assertEquals(parts(folder).size(), 2 * HALF / PART_ROWS);
  }

  /** A limit on a file's size fails a write as a full disk does. */
  public void aFullDiskLeavesWholePartsOnly() throws Exception {
    Path folder = scratch.newFolder();
    Process command = exportTo(folder);
    Await.until("a part is added", () -> !parts(folder).isEmpty());
    if (new ProcessBuilder("sh", "-c", "prlimit --fsize=100000 --pid " + command.pid())
            .start()
            .waitFor()
        != 0) {
      command.destroyForcibly();
      throw new SkipException("Needs Linux's prlimit");
    }
    assertEquals(command.waitFor(), 1);
    assertTrue(installation.errors().contains("SORTED_OUTPUT_FAILED"), installation.errors());
    assertEquals(readParts(folder), (long) PART_ROWS * parts(folder).size());
    assertEquals(folder.toFile().list().length, parts(folder).size() + 1);
  }

  private Process exportTo(Path folder) throws IOException {
    return installation.start(
        "-Xmx128m -XX:TieredStopAtLevel=1",
        "query",
        "--controller",
        controllerUrl(),
        "--format=csv",
        "--output=" + folder,
        "--rows-per-file=" + PART_ROWS,
        "--resume",
        ALL);
  }

  private static List<Path> parts(Path folder) throws IOException {
    try (Stream<Path> files = Files.list(folder)) {
      return files.filter(file -> file.toString().endsWith(".csv")).sorted().toList();
    }
  }

  /** Checks that the parts hold the first rows, and returns how many. */
  private static long readParts(Path folder) throws IOException {
    long next = 0;
    for (Path part : parts(folder)) {
      List<String> lines = Files.readAllLines(part);
      for (String line : lines.subList(1, lines.size())) {
        assertEquals(line, next + "," + "x".repeat(230) + next++);
      }
    }
    return next;
  }

  public void aKilledReaderFreesTheServers() throws IOException {
    Process command = export();
    assertEquals(command.inputReader(UTF_8).readLine(), "k,wide");
    assertFalse(servers[0].isIdle());
    command.destroyForcibly();
    serversComeToRest();
  }

  public void aClosedPipeEndsTheCommandQuietly() throws Exception {
    Process command = export();
    assertEquals(command.inputReader(UTF_8).readLine(), "k,wide");
    command.getInputStream().close();
    assertEquals(command.waitFor(), 0);
    assertEquals(installation.errors(), "");
  }

  public void theExampleRunsOnThePackagedJarsWithNoJvmFlags() throws Exception {
    Path source =
        BuildOutput.inCheckout(
            "pinot-sorted-client/src/example/java/io/pinotsorted/example/PrintInOrder.java");
    Process example =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx256m",
                "-cp",
                installation.lib() + "/*",
                source.toString(),
                controllerUrl(),
                "SELECT k FROM t ORDER BY k DESC LIMIT 2")
            .redirectErrorStream(true)
            .start();
    String output = new String(example.getInputStream().readAllBytes(), UTF_8);
    assertEquals(example.waitFor(), 0, output);
    assertTrue(output.endsWith("[k]\n[599999]\n[599998]\n"), output);
  }

  private Process export() throws IOException {
    return installation.start(
        "-Xmx128m -XX:TieredStopAtLevel=1",
        "query",
        "--controller",
        controllerUrl(),
        "--format=csv",
        ALL);
  }

  /** Checks that the keys count up from {@code first}, and returns the one after the last. */
  private static long read(OrderedRows rows, long first) {
    long next = first;
    while (rows.hasNext()) {
      assertEquals(rows.next()[0], next++);
    }
    return next;
  }

  private Path folder(int server) {
    return scratch.path().resolve("server" + server);
  }

  private String controllerUrl() {
    return "http://127.0.0.1:" + controller.getAddress().getPort();
  }

  /** Just enough of a controller and a broker to lead a reader to the two servers. */
  private String controllerAnswer(String path) {
    String instance = "{'hostName':'127.0.0.1','port':%d,'grpcPort':%d}";
    return switch (path) {
      case "/tables/t/schema" -> Tables.schema().toSingleLineJsonString();
      case "/tables/t/livebrokers" -> "['broker']";
      case "/instances/broker" -> instance.formatted(controller.getAddress().getPort(), 0);
      case "/instances/even" -> instance.formatted(0, servers[0].address().getPort());
      case "/instances/odd" -> instance.formatted(0, servers[1].address().getPort());
      case "/query/sql" -> "{'rlsFiltersApplied':false,'numServersQueried':2}";
      case "/tables/t" -> "{'OFFLINE':{}}";
      case "/segments/t_OFFLINE" -> "[{'OFFLINE':['t_0','t_1']}]";
      case "/debug/routingTableWithOptionalSegments/sql" ->
          "{'even':{'segments':['t_0']},'odd':{'segments':['t_1']}}";
      default -> "{}";
    };
  }
}
