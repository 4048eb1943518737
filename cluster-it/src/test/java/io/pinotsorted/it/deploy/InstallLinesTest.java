package io.pinotsorted.it.deploy;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import io.pinotsorted.core.config.Syntax;
import io.pinotsorted.core.memory.Resources;
import io.pinotsorted.it.cluster.BuildOutput;
import io.pinotsorted.it.cluster.NodeSetup;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.Properties;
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

  /** An {@code emptyDir} shares the node's disk, and its limit does not count unlinked files. */
  @Test
  public void serversSpillToAVolumeOfTheirOwnThatHoldsTheBudget() throws IOException {
    JsonNode server =
        new YAMLMapper()
            .readTree(BuildOutput.inCheckout("deploy/helm-values.yaml").toFile())
            .get("server");
    Properties keys = new Properties();
    keys.load(new StringReader(server.at("/extra/configs").asText()));
    JsonNode volume = server.at("/persistence/extraVolumes/0");
    JsonNode mount = server.at("/persistence/extraVolumeMounts/0");
    assertEquals(mount.get("name").asText(), volume.get("name").asText());
    assertEquals(mount.get("mountPath").asText(), keys.get(Resources.SPILL_DIR_KEY.fullName()));
    JsonNode size = volume.at("/ephemeral/volumeClaimTemplate/spec/resources/requests/storage");
    assertTrue(size.isTextual(), volume.toString());
    String budget = keys.getProperty(Resources.SERVER_SPILL_BYTES_KEY.fullName());
    assertTrue(bytes(budget) <= 0.9 * bytes(size.asText()), budget + " of " + size);
  }

  private static long bytes(String size) {
    return Syntax.bytes().parser().apply(size).orElseThrow();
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
