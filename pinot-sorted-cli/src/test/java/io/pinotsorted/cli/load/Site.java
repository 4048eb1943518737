package io.pinotsorted.cli.load;

import io.pinotsorted.cli.embedded.EmbeddedServer;
import io.pinotsorted.cli.embedded.ServerSettings;
import io.pinotsorted.cli.files.ScratchFolder;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.pinot.core.accounting.ResourceUsageAccountantFactory;
import org.apache.pinot.spi.accounting.ThreadAccountant;
import org.apache.pinot.spi.accounting.ThreadResourceUsageProvider;
import org.apache.pinot.spi.accounting.WorkloadBudgetManager;
import org.apache.pinot.spi.config.instance.InstanceType;
import org.apache.pinot.spi.env.PinotConfiguration;
import org.apache.pinot.spi.utils.CommonConstants.Accounting;

/** The servers and folders of one test. Closing it fails the test if anything is left over. */
final class Site implements AutoCloseable {
  private final Leftovers leftovers = new Leftovers();
  private final ScratchFolder scratch = new ScratchFolder();
  private final List<EmbeddedServer> servers = new ArrayList<>();
  private final List<ThreadAccountant> accountants = new ArrayList<>();

  Site() throws IOException {}

  Segments segments() throws IOException {
    return new Segments(newFolder());
  }

  Path newFolder() throws IOException {
    return scratch.newFolder();
  }

  EmbeddedServer server(ServerSettings settings) throws IOException {
    EmbeddedServer server = EmbeddedServer.start(settings);
    servers.add(server);
    return server;
  }

  /** Pinot's own accountant, sampling and watching. */
  ThreadAccountant accountant(Map<String, Object> limits) {
    ThreadResourceUsageProvider.setThreadCpuTimeMeasurementEnabled(true);
    ThreadResourceUsageProvider.setThreadMemoryMeasurementEnabled(true);
    WorkloadBudgetManager.set(new WorkloadBudgetManager(new PinotConfiguration()));
    Map<String, Object> config = new HashMap<>(limits);
    config.put(Accounting.CONFIG_OF_ENABLE_THREAD_CPU_SAMPLING, true);
    config.put(Accounting.CONFIG_OF_ENABLE_THREAD_MEMORY_SAMPLING, true);
    ThreadAccountant accountant =
        new ResourceUsageAccountantFactory()
            .init(new PinotConfiguration(config), "load", InstanceType.SERVER);
    accountant.startWatcherTask();
    accountants.add(accountant);
    return accountant;
  }

  /** Call this before closing a server or a connection, which would end any stuck query. */
  void awaitIdle() throws InterruptedException {
    Leftovers.awaitNone(this::busyServers);
  }

  @Override
  public void close() throws InterruptedException {
    try {
      awaitIdle();
    } finally {
      servers.forEach(EmbeddedServer::close);
      accountants.forEach(ThreadAccountant::stopWatcherTask);
      scratch.close();
    }
    Leftovers.awaitNone(leftovers::find);
  }

  private List<String> busyServers() {
    List<String> busy = new ArrayList<>();
    for (EmbeddedServer server : servers) {
      int queries = server.runningQueries();
      int references = server.segmentReferencesHeldByQueries();
      if (queries != 0 || references != 0) {
        busy.add("%d queries with %d segment references".formatted(queries, references));
      }
    }
    for (ThreadAccountant accountant : accountants) {
      accountant.getQueryResources().keySet().forEach(id -> busy.add("a worker of query " + id));
    }
    return busy;
  }
}
