package io.pinotsorted.it.cluster;

import java.io.IOException;
import java.util.Optional;

/** A broker or a server in a process of its own. */
public interface Node {
  String instanceId();

  /** A broker's query endpoint, or a server's admin API. */
  Http http();

  /** Meters and resource use, which only local servers have. */
  Optional<Http> probe();

  /** Ends the process at once, as a crash would. */
  void kill();

  /** Kills the process, and starts it again under the same identity. */
  void restart(NodeSetup setup) throws IOException;
}
