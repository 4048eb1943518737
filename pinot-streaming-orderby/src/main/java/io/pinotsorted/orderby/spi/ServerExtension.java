package io.pinotsorted.orderby.spi;

import org.apache.pinot.spi.env.PinotConfiguration;

/** Found through {@link java.util.ServiceLoader} and started by the plan maker. */
public interface ServerExtension {
  /**
   * Called each time a plan maker starts: twice on a server with the multi-stage engine.
   *
   * @param config the {@code pinot.server.query.executor.*} keys, without that prefix
   */
  void install(PinotConfiguration config);
}
