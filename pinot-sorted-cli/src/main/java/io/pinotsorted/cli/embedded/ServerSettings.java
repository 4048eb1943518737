package io.pinotsorted.cli.embedded;

import io.pinotsorted.orderby.SortedSelectionPlanMaker;
import java.util.HashMap;
import java.util.Map;
import org.apache.pinot.common.config.TlsConfig;
import org.apache.pinot.server.access.AccessControl;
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
  @Nullable AccessControl accessControl;
  ThreadAccountant accountant = ThreadAccountantUtils.getNoOpAccountant();
  @Nullable TlsConfig tls;

  /** Sets a key under {@code pinot.server.query.executor.}, named without that prefix. */
  public ServerSettings config(String key, Object value) {
    executorConfig.put(key, value.toString());
    return this;
  }

  /** Lets in whom {@code value} allows, in place of those that have the {@link ProcessToken}. */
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
