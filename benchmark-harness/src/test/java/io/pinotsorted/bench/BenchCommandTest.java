package io.pinotsorted.bench;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertNull;
import static org.testng.Assert.assertTrue;

import io.pinotsorted.bench.engine.BaselinePlanMakerTest;
import io.pinotsorted.bench.engine.Contestant;
import io.pinotsorted.bench.report.CaseResult;
import io.pinotsorted.bench.report.Outcome;
import io.pinotsorted.bench.report.Results;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import javax.xml.parsers.DocumentBuilderFactory;
import org.apache.commons.io.FileUtils;
import org.apache.commons.lang3.StringUtils;
import org.testng.annotations.AfterClass;
import org.testng.annotations.BeforeClass;
import org.testng.annotations.Test;

/** Runs the command at a scale too small for its times to mean anything. */
public class BenchCommandTest {
  private static final String ONE_CASE = "layout/interleaved-asc/all";
  private static final Path PAGE = Path.of("..", "docs", "benchmarks.md");

  private Path folder;
  private StringWriter output;

  @BeforeClass
  public void createFolder() throws IOException {
    folder = Files.createTempDirectory("bench's test ");
  }

  @AfterClass(alwaysRun = true)
  public void deleteFolder() throws IOException {
    FileUtils.deleteDirectory(folder.toFile());
  }

  @Test
  public void groupsMergeIntoAWholePage() throws Exception {
    assertEquals(run("whole", "--cases", "^(layout|scale)/"), 0, output.toString());
    String others = "^(?!layout/|scale/|segments/1000|loop/)|^loop/key-prefix/LONG";
    assertEquals(run("whole", "--cases", others, "--merge"), 0, output.toString());
    for (CaseResult result : results("whole").cases()) {
      result.outcomes().forEach((who, it) -> assertTrue(it.figures().wallMs().median() > 0));
    }

    Path page = Files.copy(PAGE, Files.createDirectory(folder.resolve("docs")).resolve("page.md"));
    assertEquals(run("whole", "--publish", page.toString()), 0, output.toString());
    String text = Files.readString(page);
    assertEquals(matches("bench: (\\S+) -->\\s+Not measured", text), List.of());
    String everything = Files.readString(folder.resolve("whole/report.md"));
    assertEquals(
        matches("\\| ([^|]*) \\| not run", everything),
        List.of(
            "segments/10000-disjoint/10: within 1.1x of stock",
            "segments/10000/all: within 2x of DuckDB",
            ONE_CASE + ": completes in 48 MB of heap"));
    for (CaseResult result : results("whole").cases()) {
      assertTrue(everything.contains("`" + result.name() + "`"), result.name() + " is on no table");
    }
    List<String> charts = matches("]\\((benchmarks/[a-z-]+\\.svg)\\)", text);
    assertFalse(charts.isEmpty());
    for (String chart : charts) {
      var svg =
          DocumentBuilderFactory.newInstance()
              .newDocumentBuilder()
              .parse(page.resolveSibling(chart).toFile());
      assertEquals(svg.getDocumentElement().getTagName(), "svg");
    }
    assertEquals(run("whole", "--publish", page.toString()), 0);
    assertEquals(Files.readString(page), text);
  }

  @Test
  public void aBaselineRunsOnEveryRouteOfASelection() throws Exception {
    String jars = "--baseline=" + StringUtils.join(BaselinePlanMakerTest.thisBuild(), ",");
    String cases = "--cases=^(route/.*|base/asc|layout/half-unpruned)/(all|1m)";
    assertEquals(run("baseline", cases, jars, "--contestants=on,baseline"), 0, output.toString());
    assertEquals(results("baseline").cases().size(), 5);
    for (CaseResult result : results("baseline").cases()) {
      assertEquals(result.outcomes().keySet(), Set.of(Contestant.ON, Contestant.BASELINE));
    }
    assertEquals(matches("than the baseline: \\d of (\\d) cases", output.toString()), List.of("5"));
    assertNull(System.getProperty("pinot.server.query.executor.plan.maker.class"));

    assertEquals(run("baseline", cases, "--contestants=on,baseline"), 2);
    assertEquals(run("baseline", cases, "--baseline=" + folder.resolve("missing.jar")), 2);
    assertTrue(output.toString().contains("missing.jar, which does not exist"), output.toString());
  }

  @Test
  public void thePublishedResultsCanBeRead() throws IOException {
    Results published = Results.read(PAGE.resolveSibling("benchmarks").resolve(Results.FILE_NAME));
    assertFalse(published.setup().cluster());
    assertEquals(published.find(ONE_CASE).orElseThrow().notes(), List.of());
  }

  /** DuckDB alone starts no cluster, so this runs in every build. */
  @Test
  public void duckDbAgreesWithTheAnswersOfTheClusterCases() throws IOException {
    assertEquals(run("cluster", "--cluster", "--contestants=duckdb"), 0, output.toString());
    assertTrue(
        results("cluster").find("asof/12000").orElseThrow().figures(Contestant.DUCKDB).isPresent());
    assertTrue(Files.readString(folder.resolve("cluster/report.md")).contains("`join-all/1200`"));
  }

  @Test
  public void onlyMatchesAWholeNameWithOrWithoutItsRows() {
    assertEquals(
        run("list", "--cluster", "--list", "--only=join|asof|interval/1200", "--set=a=b'c"), 0);
    assertEquals(
        matches("(?m)^(\\S+) .*SET \"a\" = 'b''c'; ", output.toString()),
        List.of("asof/1200", "asof/12000", "interval/1200"));
    assertEquals(run("list", "--cluster", "--quick", "--only=slow-receiver"), 1);
    assertTrue(output.toString().contains("No case matches 'slow-receiver'"), output.toString());
  }

  @Test
  public void aChildJvmShowsWhetherAHeapIsEnough() throws IOException {
    assertEquals(heapAt(256), new Outcome.Heap(null, 256));
    assertEquals(heapAt(8), new Outcome.Heap(8, null));
  }

  @Test
  public void aFailingQueryFailsTheCommand() throws IOException {
    assertEquals(run("failing", "--cases", ONE_CASE, "--set", "maxExecutionThreads='many'"), 1);
    CaseResult result = results("failing").find(ONE_CASE).orElseThrow();
    assertTrue(result.faulty(Contestant.ON));
    assertNull(result.outcomes().get(Contestant.STOCK).fault());
    assertTrue(Files.readString(folder.resolve("failing/report.md")).contains("**failed**"));
  }

  @Test
  public void badRequestsAreRefusedByName() {
    assertEquals(run("bad", "--cases", "nothing"), 2);
    assertTrue(output.toString().contains("No case matches 'nothing'"), output.toString());
    assertEquals(run("bad", "--cases", ONE_CASE, "--contestants", "floor"), 0);
    assertEquals(run("bad", "--cases", ONE_CASE, "--merge", "--set", "other=1"), 2);
    assertTrue(output.toString().contains("Cannot merge"), output.toString());
  }

  private Outcome.Heap heapAt(int megabytes) throws IOException {
    assertEquals(
        run("heap", "--cases", ONE_CASE, "--contestants", "on", "--xmx=" + megabytes),
        0,
        output.toString());
    return results("heap").find(ONE_CASE).orElseThrow().outcomes().get(Contestant.ON).heap();
  }

  private Results results(String out) throws IOException {
    return Results.read(folder.resolve(out).resolve(Results.FILE_NAME));
  }

  private static List<String> matches(String regex, String text) {
    return Pattern.compile(regex).matcher(text).results().map(it -> it.group(1)).toList();
  }

  private int run(String out, String... flags) {
    List<String> args = new ArrayList<>(List.of(flags));
    args.addAll(List.of("--scale=0.004", "--rounds=1", "--turn-ms=0", "--warm-up=0"));
    args.addAll(List.of("--data=" + folder.resolve("data"), "--out=" + folder.resolve(out)));
    output = new StringWriter();
    PrintWriter writer = new PrintWriter(output, true);
    return BenchCommand.commandLine()
        .setOut(writer)
        .setErr(writer)
        .execute(args.toArray(new String[0]));
  }
}
