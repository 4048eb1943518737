package io.pinotsorted.planner.control;

import io.pinotsorted.core.config.Syntax;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.commons.lang3.StringUtils;

/**
 * The switch as a table's config or the cluster's sets it, from the boldest to the most cautious.
 */
public enum LiveMode {
  AUTO,
  OFF,
  DISABLED;

  /** In a table's {@code metadata.customConfigs}. */
  public static final String TABLE_KEY = "sorted.execution";

  public static final String CLUSTER_KEY = "pinot.sorted.execution";

  private static final Syntax<LiveMode> SYNTAX = Syntax.oneOf(OFF, AUTO, DISABLED);

  /** A bad value counts as none, and {@code complaints} is told why. */
  public static Optional<LiveMode> read(
      Map<String, String> config, String key, Consumer<String> complaints) {
    List<LiveMode> found = new ArrayList<>();
    config.forEach(
        (name, value) -> {
          if (name.strip().equalsIgnoreCase(key) && !StringUtils.isBlank(value)) {
            SYNTAX
                .parser()
                .apply(value.strip())
                .ifPresentOrElse(found::add, () -> complaints.accept(SYNTAX.complaint(key, value)));
          }
        });
    return found.stream().max(Comparator.naturalOrder());
  }
}
