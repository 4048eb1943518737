package io.pinotsorted.planner.config;

import io.pinotsorted.core.config.KnownKeys;
import io.pinotsorted.core.config.MergeMode;
import io.pinotsorted.core.config.QueryOption;
import io.pinotsorted.core.config.ServerKey;
import io.pinotsorted.core.config.SortedExecution;
import io.pinotsorted.core.config.Syntax;
import java.util.Map;
import java.util.Optional;
import org.apache.pinot.spi.env.PinotConfiguration;

/**
 * What the broker rewrites without a hint: its defaults, or one query's choices over them.
 *
 * @param execution for groups
 * @param orderBy for an {@code ORDER BY}
 */
public record MultiStageSettings(MergeMode execution, MergeMode orderBy) {
  public static final MultiStageSettings OFF = new MultiStageSettings(MergeMode.OFF, MergeMode.OFF);

  /** Whether a multi-stage {@code ORDER BY} merges its senders' rows, rather than sort them. */
  public static final QueryOption<Boolean> MERGE_RECEIVE =
      new QueryOption<>("streamingSortedMailboxReceive", Syntax.flag());

  /** Whether a hinted join that cannot be merged runs as Pinot's own; false by default. */
  public static final QueryOption<Boolean> JOIN_FALLBACK =
      new QueryOption<>("sortedJoinFallback", Syntax.flag());

  /** The broker's default of {@code streamingSortedMailboxReceive}. */
  public static final ServerKey<Boolean> MERGE_RECEIVE_KEY =
      new ServerKey<>("pinot.broker.", "streaming.sorted.mailbox.receive", Syntax.flag(), false);

  public static MultiStageSettings ofBroker(PinotConfiguration brokerConfig) {
    KnownKeys.checkBroker(brokerConfig);
    PinotConfiguration config = brokerConfig.subset("pinot.broker");
    MergeMode execution = SortedExecution.BROKER_KEY.read(config);
    return new MultiStageSettings(
        execution,
        MERGE_RECEIVE_KEY.isSetIn(config) ? onOrOff(MERGE_RECEIVE_KEY.read(config)) : execution);
  }

  public MultiStageSettings withQueryOptions(Map<String, String> options) {
    Optional<MergeMode> asked = SortedExecution.OPTION.read(options);
    // The switch alone does not merge the selections of a query that has turned them off by name.
    boolean selectionsOff = MergeMode.OPTION.read(options).equals(Optional.of(MergeMode.OFF));
    MergeMode unstated =
        selectionsOff && (asked.isPresent() || orderBy == MergeMode.AUTO)
            ? MergeMode.OFF
            : asked.orElse(orderBy);
    return new MultiStageSettings(
        asked.orElse(execution),
        MERGE_RECEIVE.read(options).map(MultiStageSettings::onOrOff).orElse(unstated));
  }

  private static MergeMode onOrOff(boolean on) {
    return on ? MergeMode.ON : MergeMode.OFF;
  }
}
