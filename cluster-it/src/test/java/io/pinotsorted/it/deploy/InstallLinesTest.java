package io.pinotsorted.it.deploy;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import io.pinotsorted.it.cluster.BuildOutput;
import io.pinotsorted.it.cluster.NodeSetup;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** Users are given the very lines that the cluster suite installs the plugin with. */
public class InstallLinesTest {
  @DataProvider
  public Object[][] files() {
    return new Object[][] {{"docs/install.md"}, {"deploy/helm-values.yaml"}};
  }

  /** A second stage or a copied JDK would put another Java under Pinot than its image chose. */
  @Test
  public void theImageGainsTheJarAndNothingElse() throws IOException {
    List<String> steps =
        Files.readAllLines(BuildOutput.inCheckout("deploy/Dockerfile")).stream()
            .filter(line -> !line.isBlank() && !line.startsWith("#") && !line.startsWith("ARG "))
            .toList();
    assertEquals(
        steps, List.of("FROM ${PINOT_IMAGE}", "COPY pinot-sorted-all.jar /opt/pinot/lib/"));
  }

  @Test(dataProvider = "files")
  public void hasEveryLine(String file) throws IOException {
    List<String> lines =
        Files.readAllLines(BuildOutput.inCheckout(file)).stream().map(String::strip).toList();
    for (Map<String, String> role : List.of(NodeSetup.SERVER_LINES, NodeSetup.BROKER_LINES)) {
      role.forEach((key, value) -> assertTrue(lines.contains(key + "=" + value), key));
    }
  }
}
