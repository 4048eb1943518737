package io.pinotsorted.it.suite;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import io.pinotsorted.it.cluster.LocalCluster;
import io.pinotsorted.it.node.OpenFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.testng.annotations.Test;

/** What the docs promise about the processes of the local cluster. */
public class LocalClusterIT extends ClusterTest {
  private static final String LISTENING = "0A";
  private static final String LOOPBACK = "0100007F:";

  @Test
  public void everyListenerIsOnLoopback() throws IOException {
    if (!(cluster instanceof LocalCluster) || !Files.exists(Path.of("/proc/net/tcp"))) {
      throw Skips.because("the listeners of local nodes are read from Linux's /proc");
    }
    Set<String> sockets = new HashSet<>();
    for (ProcessHandle child : ProcessHandle.current().children().toList()) {
      sockets.addAll(OpenFiles.of(child));
    }
    List<String> addresses = new ArrayList<>();
    for (Path table : List.of(Path.of("/proc/net/tcp"), Path.of("/proc/net/tcp6"))) {
      for (String line : Files.exists(table) ? Files.readAllLines(table) : List.<String>of()) {
        String[] fields = line.strip().split("\\s+");
        if (fields[3].equals(LISTENING) && sockets.contains("socket:[" + fields[9] + "]")) {
          addresses.add(fields[1]);
        }
      }
    }
    assertTrue(addresses.size() >= 15, "too few listeners were found: " + addresses);
    assertEquals(addresses.stream().filter(a -> !a.startsWith(LOOPBACK)).toList(), List.of());
  }
}
