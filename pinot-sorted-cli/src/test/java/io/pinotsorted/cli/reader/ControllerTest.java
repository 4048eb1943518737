package io.pinotsorted.cli.reader;

import static io.pinotsorted.cli.testing.Command.assertContains;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertThrows;

import io.pinotsorted.cli.embedded.EmbeddedServer;
import io.pinotsorted.cli.embedded.ServerSettings;
import io.pinotsorted.cli.files.SegmentSet;
import io.pinotsorted.cli.testing.Command;
import io.pinotsorted.cli.testing.FakeController;
import io.pinotsorted.cli.testing.FakeController.Answer;
import io.pinotsorted.cli.testing.WithFolder;
import io.pinotsorted.client.catalog.Brokers;
import io.pinotsorted.client.catalog.ClusterCatalog;
import io.pinotsorted.client.catalog.Credentials;
import io.pinotsorted.client.catalog.Route;
import io.pinotsorted.client.catalog.Table;
import io.pinotsorted.client.error.CannotStream;
import io.pinotsorted.testkit.table.TestTable;
import java.io.IOException;
import java.io.StringWriter;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import org.apache.logging.log4j.Level;
import org.apache.logging.log4j.core.LoggerContext;
import org.apache.logging.log4j.core.appender.WriterAppender;
import org.apache.logging.log4j.core.config.LoggerConfig;
import org.apache.logging.log4j.core.layout.PatternLayout;
import org.apache.pinot.common.config.TlsConfig;
import org.apache.pinot.server.access.BasicAuthAccessFactory;
import org.apache.pinot.spi.env.PinotConfiguration;
import org.testng.annotations.AfterClass;
import org.testng.annotations.AfterMethod;
import org.testng.annotations.BeforeClass;
import org.testng.annotations.BeforeMethod;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** {@code query --controller} on a hybrid table whose halves overlap, behind Pinot's basic auth. */
public class ControllerTest extends WithFolder {
  private static final String SECRET =
      Base64.getEncoder().withoutPadding().encodeToString("reader:made-up-secret".getBytes(UTF_8));
  private static final String TOKEN = "Basic " + SECRET;
  private static final String PASSWORD = "for-this-test";
  private static final String SQL = "SELECT ts, half FROM events ORDER BY ts";

  private SegmentSet segments;
  private EmbeddedServer server;
  private FakeController controller;

  @BeforeClass
  void writeTable() throws IOException {
    TestTable table =
        new TestTable("events", "ts LONG, half STRING").with("1,off 2,off 3,off / 2,rt 3,rt 4,rt");
    segments = SegmentSet.open(table.write(newFolder()), note -> {});
  }

  @AfterClass
  void closeTable() {
    segments.close();
  }

  @BeforeMethod
  void startPlain() throws IOException {
    start(new ServerSettings(), null);
  }

  @AfterMethod
  void stop() {
    controller.close();
    server.close();
  }

  @Test
  public void eachHalfIsReadOnItsSideOfTheTimeBoundary() {
    assertEquals(query(TOKEN, SQL).rows(), "1,off 2,off 3,rt 4,rt");
    assertEquals(
        query(TOKEN + "\n", "SELECT ts FROM EVENTS WHERE ts <> 3 ORDER BY ts DESC").rows(),
        "4 2 1");
    assertEquals(controller.tokensSeen, Set.of(TOKEN));
  }

  @Test
  public void withNoBoundaryOnlyTheRealTimeHalfIsRead() {
    controller.answers.remove("/debug/timeBoundary/events");
    assertEquals(query(TOKEN, SQL).rows(), "2,rt 3,rt 4,rt");
  }

  @Test
  public void aDisabledSwitchIsNamedWithItsPlace() {
    controller.answer(
        "/tables/events",
        "{'OFFLINE':{'metadata':{'customConfigs':{'sorted.execution':'disabled'}}},'REALTIME':{}}");
    query(TOKEN, SQL).assertFails("SORTED_EXECUTION_DISABLED: events cannot", "events_OFFLINE");
    String otherHalf = SQL.replace("events", "events_REALTIME");
    controller.answers.put("/tables/events_REALTIME", controller.answers.get("/tables/events"));
    controller.answer("/tables/events_REALTIME/livebrokers", "['Broker_1']");
    controller.answers.put("/cluster/configs", new FakeController.Answer(403, "{}"));
    assertEquals(query(TOKEN, otherHalf).rows(), "2,rt 3,rt 4,rt");
    controller.answer("/cluster/configs", "{'pinot.sorted.execution':'DISABLED'}");
    query(TOKEN, otherHalf).assertFails("SORTED_EXECUTION_DISABLED", "the cluster config");
  }

  @Test
  public void aNearMissIsNamedOnStandardError() {
    Command run = query(TOKEN, "SET sortedMemoryByte = 5; " + SQL);
    assertEquals(run.rows(), "1,off 2,off 3,rt 4,rt");
    Command.assertContains(
        run.err(), "the option sortedMemoryByte is ignored: did you mean sortedMemoryBytes?");
    Command.assertContains(
        query(TOKEN, "SET sortedJoinSpill = false; " + SQL).err(),
        "the option sortedJoinSpill is ignored: did you mean sortedSpill?");
  }

  @Test
  public void aSegmentThatIsMissingFromTheStartLeavesNoPart() throws IOException {
    controller.answer(
        FakeController.routingPath("events_REALTIME"),
        "{'Server_" + server.port() + "':{'segments':['events_1','gone']}}");
    Path folder = newFolder();
    query(TOKEN, SQL, "--output=" + folder, "--rows-per-file=1")
        .assertFails("SORTED_INCOMPLETE_RESULT", "gone");
    assertEquals(folder.toFile().list(), new String[] {"_checkpoint"});
  }

  @Test
  public void whatTheClusterLacksIsNamed() {
    query(TOKEN, "SELECT ts FROM other ORDER BY ts").assertFails("no table 'other'", "are events");
    controller.answer(
        "/instances/Server_" + server.port(), "{'hostName':'127.0.0.1','grpcPort':-1}");
    query(TOKEN, SQL).assertFails("has no gRPC port");
    controller.answer(
        "/query/sql", "{'exceptions':[{'errorCode':305,'message':'1 segments unavailable'}]}");
    query(TOKEN, SQL).assertFails("SORTED_INCOMPLETE_RESULT", "1 segments unavailable");
    controller.answer("/tables/events/livebrokers", "[]");
    query(TOKEN, SQL).assertFails("no live broker");
    controller.answer("/tables/events", "<html>");
    query(TOKEN, SQL).assertFails("does not answer /tables/events as Pinot does");
  }

  @DataProvider
  public Object[][] brokerErrors() {
    return new Object[][] {
      {180, "SORTED_ACCESS_DENIED"},
      {190, "SORTED_CLUSTER_UNAVAILABLE"},
      {191, "SORTED_TABLE_DISABLED"},
      {235, "SORTED_INCOMPLETE_RESULT"},
      {400, "SORTED_CLUSTER_UNAVAILABLE"},
      {427, "SORTED_SERVER_FAILED"},
      {429, "SORTED_QUOTA_EXCEEDED"},
      {9999, "SORTED_CLUSTER_UNAVAILABLE"},
    };
  }

  @Test(dataProvider = "brokerErrors")
  public void aFailedTrialQueryIsNamedForItsCause(int code, String name) {
    controller.answer("/query/sql", "{'exceptions':[{'errorCode':" + code + ",'message':'why'}]}");
    query(TOKEN, SQL).assertFails(name, "code " + code + ": why");
  }

  @Test
  public void aTableWithRowFiltersIsRefusedIfNoBrokerCanStreamIt() throws IOException {
    controller.answer("/query/sql", "{'rlsFiltersApplied':true,'numServersQueried':1}");
    String join = "SELECT " + Command.HINT + " a.ts FROM events a JOIN events b ON a.ts = b.ts";
    for (String sql : List.of(SQL, "EXPLAIN PLAN FOR " + SQL, join)) {
      query(TOKEN, sql)
          .assertFails("SORTED_ROW_FILTERS_APPLY", "events", "Set pinot.broker.grpc.port");
    }
    Path folder = newFolder();
    query(TOKEN, SQL, "--output=" + folder).assertFails("SORTED_ROW_FILTERS_APPLY");
    assertEquals(folder.toFile().list(), new String[0]);
  }

  @Test
  public void aQueryThatNeedsABrokerSaysWhatThatLacks() {
    String groups = "SELECT half, COUNT(*) FROM events GROUP BY half";
    query(TOKEN, groups)
        .assertFails("SORTED_UNSUPPORTED_SQL: GROUP BY", "Set pinot.broker.grpc.port");
    controller.answer("/tables/events/livebrokers", "[]");
    query(TOKEN, groups).assertFails("SORTED_CLUSTER_UNAVAILABLE", "no broker is live");
  }

  @Test
  public void brokersAreRememberedUntilTheyFail() {
    Credentials token = Credentials.of(TOKEN, null, null, URI.create(controller.url()));
    Brokers brokers =
        new ClusterCatalog(URI.create(controller.url()), null, token).brokers().orElseThrow();
    List<String> tables = List.of("events");
    List<Brokers.Endpoint> first = brokers.begin(tables, live -> live);
    controller.answer("/instances/Broker_1", "{'hostName':'moved','port':1,'grpcPort':2}");
    assertEquals(brokers.begin(tables, live -> live), first);

    List<List<Brokers.Endpoint>> tried = new ArrayList<>();
    Function<List<Brokers.Endpoint>, Object> failing =
        live -> {
          tried.add(live);
          throw new CannotStream("no");
        };
    List<Brokers.Endpoint> moved = List.of(new Brokers.Endpoint("moved", 1, 2));
    assertThrows(CannotStream.class, () -> brokers.begin(tables, failing));
    assertEquals(tried, List.of(first, moved));
    assertThrows(CannotStream.class, () -> brokers.begin(tables, failing));
    assertEquals(tried, List.of(first, moved, moved));
  }

  @Test
  public void withNoOrderEachHalfIsStillReadOnItsSide() {
    assertEquals(query(TOKEN, "SELECT ts, half FROM events").rows(), "1,off 2,off 3,rt 4,rt");
  }

  @Test
  public void aBrokerThatAsksNoServerIsBelievedOnlyOfATableWithNoSegments() {
    controller.answer("/query/sql", "{'rlsFiltersApplied':false,'numServersQueried':0}");
    query(TOKEN, SQL).assertFails("SORTED_ROW_FILTERS_APPLY", "asked no server");
    for (String half : List.of("events_OFFLINE", "events_REALTIME")) {
      controller.answer("/segments/" + half, "[]");
      controller.answer(FakeController.routingPath(half), "{}");
    }
    assertEquals(query(TOKEN, SQL).output(), "ts,half\r\n");
  }

  @Test
  public void aReplyThatIsSilentOnRowFiltersIsNotTrusted() {
    controller.answer("/query/sql", "{'exceptions':[],'numServersQueried':1}");
    query(TOKEN, SQL).assertFails("SORTED_CLUSTER_UNAVAILABLE", "whether row filters apply");
  }

  @Test
  public void onlyNewEmptyAndRetiredSegmentsMayBeLeftOutOfTheRouting() {
    controller.answer(
        "/segments/events_REALTIME", "[{'REALTIME':['events_1','new','empty','retired','away']}]");
    controller.answer(
        FakeController.routingPath("events_REALTIME"),
        "{'Server_" + server.port() + "':{'segments':['events_1'],'optionalSegments':['new']}}");
    controller.answer(
        "/segments/events_REALTIME/zkmetadata",
        "{'empty':{'segment.total.docs':'0'},'away':{'segment.total.docs':'1'}}");
    controller.answer(
        "/tables/events_REALTIME/idealstate",
        "{'OFFLINE':null,'REALTIME':{'retired':{'a':'OFFLINE'},'away':{'a':'OFFLINE','b':'ONLINE'}}}");
    query(TOKEN, SQL)
        .assertFails("SORTED_INCOMPLETE_RESULT", "loading: away" + System.lineSeparator());
  }

  @Test
  public void anotherBrokerIsTriedOrOneMayBeNamed() {
    controller.answer("/tables/events/livebrokers", "['Broker_gone','Broker_1']");
    assertEquals(query(TOKEN, SQL).status(), 0);
    controller.answer("/tables/events/livebrokers", "[]");
    assertEquals(query(TOKEN, SQL, "--broker", controller.url() + "/").status(), 0);
  }

  @Test
  public void aServerChecksAccessToTheTable() {
    query("", SQL).assertFails("SORTED_ACCESS_DENIED", "wants a token");
    query("Basic d3Jvbmc6d3Jvbmc", SQL).assertFails("SORTED_ACCESS_DENIED", "refused the token");
  }

  @Test
  public void aRedirectIsNotFollowed() {
    controller.answers.put("/tables/events", new Answer(307, "moved"));
    query(TOKEN, SQL).assertFails("HTTP 307");
  }

  /** The server runs in this process, so its log is searched too. */
  @Test
  public void theTokenIsInNoMessageAndNoLog() {
    StringWriter log = new StringWriter();
    WriterAppender appender =
        WriterAppender.newBuilder()
            .setName("captured")
            .setTarget(log)
            .setLayout(PatternLayout.newBuilder().withPattern("%c %m%n").build())
            .build();
    appender.start();
    LoggerConfig everything = new LoggerConfig("", Level.ALL, false);
    everything.addAppender(appender, null, null);
    LoggerContext logs = LoggerContext.getContext(false);
    List<String> packages = List.of("io.pinotsorted", "org.apache.pinot");
    packages.forEach(name -> logs.getConfiguration().addLogger(name, everything));
    logs.updateLoggers();
    List<Command> runs = new ArrayList<>();
    try {
      runs.add(query(TOKEN, SQL));
      runs.add(query(TOKEN, "SELECT nosuch(ts) FROM events ORDER BY ts"));
      runs.add(query(TOKEN, "SELECT ts FROM events WHERE ts BETWEEN 1 AND ts ORDER BY ts"));
      runs.add(query(TOKEN, "SET maxExecutionThreads='x'; " + SQL));
      runs.add(query("Bearer " + SECRET, SQL));
      runs.add(query(TOKEN + "\nHost: x", SQL));
      runs.add(
          query(TOKEN, SQL, "--broker", controller.url().replace("//", "//me:" + SECRET + "@")));
      controller.answers.put("/tables/events", new Answer(500, "cannot parse " + TOKEN));
      runs.add(query(TOKEN, SQL));
    } finally {
      packages.forEach(logs.getConfiguration()::removeLogger);
      logs.updateLoggers();
    }
    assertEquals(runs.stream().map(Command::status).toList(), List.of(0, 1, 1, 1, 1, 1, 1, 1));
    assertContains(
        log.toString(), "Executing gRPC query request", "No access to table", "Basic <token>");
    assertFalse((runs + " " + log).contains(SECRET));
  }

  @Test
  public void tlsReachesTheControllerTheBrokerAndTheServers() throws Exception {
    Path store = newFolder().resolve("keys.p12");
    String keytool = Path.of(System.getProperty("java.home"), "bin", "keytool").toString();
    List<String> command =
        new ArrayList<>(List.of(keytool, "-keystore", store.toString(), "-storepass", PASSWORD));
    command.addAll(
        List.of(
            "-genkeypair -alias test -keyalg EC -dname CN=test -ext san=ip:127.0.0.1".split(" ")));
    assertEquals(new ProcessBuilder(command).start().waitFor(), 0);
    KeyStore keys = KeyStore.getInstance(store.toFile(), PASSWORD.toCharArray());
    String pem =
        "-----BEGIN CERTIFICATE-----\n%s\n-----END CERTIFICATE-----\n"
            .formatted(
                Base64.getMimeEncoder().encodeToString(keys.getCertificate("test").getEncoded()));
    String trusted = "--ca-cert=" + Files.writeString(store.resolveSibling("ca.pem"), pem);
    KeyManagerFactory identity =
        KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
    identity.init(keys, PASSWORD.toCharArray());
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(identity.getKeyManagers(), null, null);
    TlsConfig tls = new TlsConfig();
    tls.setKeyStorePath(store.toString());
    tls.setKeyStorePassword(PASSWORD);
    tls.setKeyStoreType("PKCS12");
    tls.setSslProvider("JDK");

    query(TOKEN, SQL, "--server-tls=true").assertFails("not reached with TLS");
    stop();
    start(new ServerSettings().tls(tls), context);
    assertEquals(query(TOKEN, SQL, trusted).rows(), "1,off 2,off 3,rt 4,rt");
    query(TOKEN, SQL).assertFails("SORTED_CLUSTER_UNAVAILABLE", "certification path");
    query(TOKEN, SQL, trusted, "--server-tls=false").assertFails("not reached without TLS");
    query(TOKEN, SQL, "--ca-cert=" + store).assertFails("cannot read certificates");
    // The same server, under a name that its certificate does not give.
    controller.answer(
        "/instances/Server_" + server.port(),
        "{'hostName':'localhost','grpcPort':" + server.port() + "}");
    query(TOKEN, SQL, trusted).assertFails("SORTED_SERVER_FAILED", "localhost");
  }

  private void start(ServerSettings settings, SSLContext tls) throws IOException {
    BasicAuthAccessFactory access = new BasicAuthAccessFactory();
    access.init(
        new PinotConfiguration(
            Map.<String, Object>of(
                "principals", "reader", "principals.reader.password", "made-up-secret")));
    server = EmbeddedServer.start(settings.accessControl(access.create()));
    server.lendSegment("events_OFFLINE", segments.segments().get(0));
    server.lendSegment("events_REALTIME", segments.segments().get(1));

    controller = new FakeController(tls);
    controller.answer("/tables", "{'tables':['events']}");
    controller.answer("/debug/timeBoundary/events", "{'timeColumn':'ts','timeValue':'2'}");
    List<Route> routes =
        List.of(
            new Route(server.address(), "events_OFFLINE", List.of("events_0"), null),
            new Route(server.address(), "events_REALTIME", List.of("events_1"), null));
    controller.publish(new Table("events", segments.schema(), Set.of(), routes));
  }

  private Command query(String token, String sql, String... flags) {
    List<String> arguments =
        new ArrayList<>(List.of("query", "--format=csv", "--controller", controller.url(), sql));
    arguments.addAll(List.of(flags));
    return Command.run(
        new byte[0], Map.of("PINOT_AUTH_TOKEN", token), arguments.toArray(String[]::new));
  }
}
