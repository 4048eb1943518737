package io.pinotsorted.multistage.operator;

import io.pinotsorted.core.exchange.MailboxKeeper;
import io.pinotsorted.core.memory.Resources;
import io.pinotsorted.orderby.spi.ServerExtension;
import org.apache.pinot.core.instance.context.ServerContext;
import org.apache.pinot.query.runtime.operator.factory.DefaultQueryOperatorFactoryProvider;
import org.apache.pinot.query.runtime.operator.factory.QueryOperatorFactoryProvider;
import org.apache.pinot.spi.env.PinotConfiguration;

/** Installs the multi-stage operators when a server's plan maker starts. */
public final class MultiStageExtension implements ServerExtension {
  @Override
  public void install(PinotConfiguration config) {
    ServerContext server = ServerContext.getInstance();
    synchronized (MultiStageExtension.class) {
      Object current = server.getQueryOperatorFactoryProvider();
      if (!(current instanceof Factories)) {
        QueryOperatorFactoryProvider stock =
            current instanceof QueryOperatorFactoryProvider provider
                ? provider
                : DefaultQueryOperatorFactoryProvider.INSTANCE;
        server.setQueryOperatorFactoryProvider(
            Factories.forServer(
                stock, Resources.shared(config), new MailboxKeeper(MailboxKeeper.PERIOD)));
      }
    }
  }
}
