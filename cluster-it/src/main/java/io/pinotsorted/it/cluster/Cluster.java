package io.pinotsorted.it.cluster;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** A running Pinot cluster. It starts with one broker and two servers, which have the plugin. */
public interface Cluster extends AutoCloseable {
  Http controller();

  Broker broker();

  /** In the order in which they were started, killed ones included. */
  List<Node> servers();

  Node startServer(NodeSetup setup) throws IOException;

  Node startBroker(NodeSetup setup) throws IOException;

  /** A scratch folder that every node sees under the same path. */
  Path sharedFolder();

  @Override
  void close() throws IOException;
}
