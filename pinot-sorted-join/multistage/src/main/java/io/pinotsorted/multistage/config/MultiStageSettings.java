package io.pinotsorted.multistage.config;

import io.pinotsorted.core.config.QueryOption;
import io.pinotsorted.core.config.ServerKey;
import io.pinotsorted.core.config.Syntax;
import io.pinotsorted.join.spec.MergeOn;
import org.apache.pinot.spi.env.PinotConfiguration;

/** The options and keys that decide what the broker rewrites. */
public final class MultiStageSettings {
  /** Whether a multi-stage {@code ORDER BY} merges its senders' rows, rather than sort them. */
  public static final QueryOption<Boolean> MERGE_RECEIVE =
      new QueryOption<>("streamingSortedMailboxReceive", Syntax.flag());

  /** Whether a hinted join that cannot be merged runs as Pinot's own; false by default. */
  public static final QueryOption<Boolean> JOIN_FALLBACK =
      new QueryOption<>("sortedJoinFallback", Syntax.flag());

  /** Whether every ASOF join is merged, with no hint; false by default. */
  public static final QueryOption<Boolean> ASOF_JOIN =
      new QueryOption<>("sortedAsofJoin", Syntax.flag());

  /** In {@code joinOptions}: whether an interval or ASOF join reads by key or by time. */
  public static final QueryOption<MergeOn> MERGE_ORDER =
      new QueryOption<>("merge_order", Syntax.oneOf(MergeOn.KEY, MergeOn.TIME));

  /** The broker's default of {@code streamingSortedMailboxReceive}. */
  public static final ServerKey<Boolean> MERGE_RECEIVE_KEY =
      new ServerKey<>("pinot.broker.", "streaming.sorted.mailbox.receive", Syntax.flag(), false);

  private MultiStageSettings() {}

  public static boolean mergesReceiveByDefault(PinotConfiguration brokerConfig) {
    return MERGE_RECEIVE_KEY.read(brokerConfig.subset("pinot.broker"));
  }
}
