package io.pinotsorted.client.catalog;

import static io.pinotsorted.client.error.ClientError.SORTED_GROOVY_REFUSED;

import java.util.List;
import org.apache.pinot.spi.utils.CommonConstants.Broker;

/** Says whether {@code groovy(...)} may run on a table. Servers run whatever they are sent. */
@FunctionalInterface
public interface ScriptPolicy {
  /** With no broker to ask, the broker's own key decides, as a system property. */
  ScriptPolicy WITHOUT_BROKER =
      scripts -> {
        if (!"false".equalsIgnoreCase(System.getProperty(Broker.DISABLE_GROOVY))) {
          throw SORTED_GROOVY_REFUSED.exception(
              "groovy(...) runs code on the servers. To allow it, start Java with -D%s=false"
                  .formatted(Broker.DISABLE_GROOVY));
        }
      };

  /** Throws unless every one of {@code scripts}, of which there is at least one, may run. */
  void check(List<String> scripts);
}
