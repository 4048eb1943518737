package io.pinotsorted.orderby;

import io.pinotsorted.orderby.spi.ServerExtension;
import java.util.ServiceLoader;
import org.apache.pinot.core.plan.maker.InstancePlanMakerImplV2;
import org.apache.pinot.spi.env.PinotConfiguration;

/** The class to name in {@code pinot.server.query.executor.plan.maker.class}. */
public class SortedSelectionPlanMaker extends InstancePlanMakerImplV2 {
  @Override
  public void init(PinotConfiguration config) {
    super.init(config);
    ServiceLoader.load(ServerExtension.class, SortedSelectionPlanMaker.class.getClassLoader())
        .forEach(extension -> extension.install(config));
  }
}
