package io.pinotsorted.it.suite;

import static org.testng.Assert.assertFalse;

import io.pinotsorted.it.cluster.BuildOutput;
import io.pinotsorted.it.table.SampleTables;
import io.pinotsorted.it.table.TableLoader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.testng.annotations.BeforeClass;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/**
 * Runs every {@code sql} block of the README and the manual on the demo's tables. A blank line
 * after a semicolon starts a new query, and {@code -- fails with CODE} marks one that must fail.
 */
public class DocExamplesIT extends ClusterTest {
  private static final Pattern BLOCK = Pattern.compile("(?ms)^ *```sql\\n(.*?)^ *```");
  private static final Pattern FAILS = Pattern.compile("-- fails with (\\w+)");
  private static final Pattern ASKS_FOR_MERGE =
      Pattern.compile("join_strategy *= *'sorted'|sortedAsofJoin *= *true");

  @BeforeClass
  public void loadTables() throws IOException {
    new TableLoader(cluster).load(SampleTables.all());
  }

  @DataProvider
  public Object[][] examples() throws IOException {
    List<Object[]> examples = new ArrayList<>();
    for (Path page : pages()) {
      Matcher block = BLOCK.matcher(Files.readString(page));
      while (block.find()) {
        for (String sql : block.group(1).split("(?<=;)\\n *\\n")) {
          examples.add(new Object[] {page.getFileName().toString(), sql.strip()});
        }
      }
    }
    assertFalse(examples.isEmpty(), "no example was found");
    return examples.toArray(Object[][]::new);
  }

  @Test(dataProvider = "examples")
  public void runs(String page, String sql) throws IOException {
    Matcher fails = FAILS.matcher(sql);
    if (fails.find()) {
      assertFails(broker.query(sql), fails.group(1));
      return;
    }
    boolean mustMerge =
        ASKS_FOR_MERGE.matcher(sql).find()
            && !sql.contains("EXPLAIN")
            && !sql.contains("sortedJoinFallback");
    assertFalse((mustMerge ? mergedJoin(sql) : rows(sql)).isEmpty(), page + " got no rows: " + sql);
  }

  private static List<Path> pages() throws IOException {
    try (Stream<Path> docs = Files.list(BuildOutput.inCheckout("docs"))) {
      return Stream.concat(Stream.of(BuildOutput.inCheckout("README.md")), docs.sorted())
          .filter(file -> file.toString().endsWith(".md") && Files.exists(file))
          .toList();
    }
  }
}
