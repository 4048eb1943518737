package io.pinotsorted.client.embedded;

import io.pinotsorted.orderby.SortedSelectionPlanMaker;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.pinot.common.config.TlsConfig;
import org.apache.pinot.server.access.AccessControl;
import org.apache.pinot.server.access.AllowAllAccessFactory;
import org.apache.pinot.spi.accounting.ThreadAccountant;
import org.apache.pinot.spi.accounting.ThreadAccountantUtils;
import org.apache.pinot.spi.utils.CommonConstants.Server;
import org.jspecify.annotations.Nullable;

/** How to start an {@link EmbeddedServer}. The defaults are the documented install. */
public final class ServerSettings {
  final Map<String, Object> executorConfig =
      new HashMap<>(
          Map.of(
              Server.PLAN_MAKER_CLASS,
              SortedSelectionPlanMaker.class.getName(),
              "pruner.class",
              "ColumnValueSegmentPruner,BloomFilterSegmentPruner"));
  AccessControl accessControl = new AllowAllAccessFactory().create();
  ThreadAccountant accountant = ThreadAccountantUtils.getNoOpAccountant();
  @Nullable TlsConfig tls;

  /** The system properties under {@code pinot.server.query.executor.}, without that prefix. */
  public static Map<String, Object> fromSystemProperties() {
    String prefix = Server.QUERY_EXECUTOR_CONFIG_PREFIX + ".";
    return System.getProperties().stringPropertyNames().stream()
        .filter(key -> key.startsWith(prefix))
        .collect(Collectors.toMap(key -> key.substring(prefix.length()), System::getProperty));
  }

  /** Sets a key under {@code pinot.server.query.executor.}, named without that prefix. */
  public ServerSettings config(String key, Object value) {
    executorConfig.put(key, value.toString());
    return this;
  }

  public ServerSettings accessControl(AccessControl value) {
    accessControl = value;
    return this;
  }

  public ServerSettings accountant(ThreadAccountant value) {
    accountant = value;
    return this;
  }

  public ServerSettings tls(TlsConfig value) {
    tls = value;
    return this;
  }
}
