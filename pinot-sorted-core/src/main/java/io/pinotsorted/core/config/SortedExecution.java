package io.pinotsorted.core.config;

import java.util.Map;

/** The one switch: a query's option, and the keys that give it a default on a node. */
public final class SortedExecution {
  public static final QueryOption<MergeMode> OPTION =
      new QueryOption<>("sortedExecution", Syntax.oneOf(MergeMode.values()));

  private static final Syntax<MergeMode> DEFAULTS = Syntax.oneOf(MergeMode.OFF, MergeMode.AUTO);

  public static final ServerKey<MergeMode> SERVER_KEY =
      new ServerKey<>("sorted.execution", DEFAULTS, MergeMode.OFF);

  public static final ServerKey<MergeMode> BROKER_KEY =
      new ServerKey<>("pinot.broker.", "sorted.execution", DEFAULTS, MergeMode.OFF);

  private SortedExecution() {}

  /** Replaces the option, however the query spelt it. */
  public static void set(Map<String, String> options, MergeMode mode) {
    options.keySet().removeIf(OPTION.name()::equalsIgnoreCase);
    options.put(OPTION.name(), mode.name());
  }
}
