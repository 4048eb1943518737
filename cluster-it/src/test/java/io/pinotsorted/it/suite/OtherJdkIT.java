package io.pinotsorted.it.suite;

import static io.pinotsorted.testkit.oracle.Answers.parse;
import static io.pinotsorted.testkit.oracle.Answers.row;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import io.pinotsorted.it.cluster.Http;
import io.pinotsorted.it.cluster.Jvm;
import io.pinotsorted.it.cluster.LocalCluster;
import io.pinotsorted.it.cluster.NodeSetup;
import io.pinotsorted.it.cluster.Probes;
import io.pinotsorted.it.table.Table;
import io.pinotsorted.it.table.TableLoader;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** The suite runs on one JDK. This starts a cluster on each of the others, and tries each part. */
public class OtherJdkIT {
  /** 21 and 25 are those of Pinot's own images. */
  @DataProvider
  public Object[] otherVersions() {
    return Stream.of(17, 21, 25)
        .filter(version -> version != Runtime.version().feature())
        .toArray();
  }

  @Test(dataProvider = "otherVersions")
  public void everyOperatorRuns(int version) throws IOException {
    Jvm jvm = Jvm.quickStart().at(homeOf(version));
    try (LocalCluster cluster = LocalCluster.start(jvm, NodeSetup.PLUGIN)) {
      Table table = LargeTables.keyAndValue("t");
      table.segment(0, 5_000, i -> new Object[] {2 * i, i});
      table.segment(1, 5_000, i -> new Object[] {2 * i + 1, i});
      new TableLoader(cluster).load(table);
      Http probe = cluster.servers().get(0).probe().orElseThrow();
      assertEquals(probe.get("/process").path("javaVersion").asInt(), version);

      Probes probes = new Probes(cluster.servers());
      Map<String, Integer> counts =
          Map.of(
              "JOIN t b ON a.v = b.v", 20_000,
              "JOIN t b ON b.k BETWEEN a.k AND a.k + 1", 19_999,
              "ASOF JOIN t b MATCH_CONDITION(a.k > b.k) ON a.v = b.v", 5_000);
      for (Map.Entry<String, Integer> join : counts.entrySet()) {
        long merged = probes.meter(ClusterTest.JOINS_MERGED);
        String sql = "SELECT " + ClusterTest.SORTED + " COUNT(*) FROM t a " + join.getKey();
        assertEquals(cluster.broker().query(sql).rows(), List.of(row(join.getValue())), sql);
        assertTrue(probes.meter(ClusterTest.JOINS_MERGED) > merged, sql);
      }
      String page = ClusterTest.STREAMING + "SELECT k FROM t ORDER BY k DESC LIMIT 2 OFFSET 5000";
      assertEquals(cluster.broker().query(page).rows(), parse("4999 4998"));
      assertTrue(probes.meter(ClusterTest.RECEIVES_MERGED) > 0);
    }
  }

  private static Path homeOf(int version) throws IOException {
    List<File> homes = new ArrayList<>();
    for (String named :
        StringUtils.split(System.getProperty("cluster.otherJavaHome", ""), File.pathSeparator)) {
      homes.add(new File(named));
    }
    File[] installed = new File("/usr/lib/jvm").listFiles();
    homes.addAll(List.of(installed == null ? new File[0] : installed));
    for (File home : homes) {
      Path release = home.toPath().resolve("release");
      if (Files.exists(release)
          && Files.readString(release).contains("JAVA_VERSION=\"" + version)) {
        return home.toPath();
      }
    }
    throw Skips.because(
        "no JDK " + version + " is in /usr/lib/jvm; name one with -Dcluster.otherJavaHome");
  }
}
