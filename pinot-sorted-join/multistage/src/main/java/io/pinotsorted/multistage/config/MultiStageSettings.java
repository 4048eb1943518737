package io.pinotsorted.multistage.config;

import io.pinotsorted.core.config.QueryOption;
import io.pinotsorted.core.config.ServerKey;
import io.pinotsorted.core.config.Syntax;
import org.apache.pinot.spi.env.PinotConfiguration;

/** The options and keys that decide what the broker rewrites. */
public final class MultiStageSettings {
  /** Whether a multi-stage {@code ORDER BY} merges its senders' rows, rather than sort them. */
  public static final QueryOption<Boolean> MERGE_RECEIVE =
      new QueryOption<>("streamingSortedMailboxReceive", Syntax.flag());

  /** Whether a hinted join that cannot be merged runs as Pinot's own; false by default. */
  public static final QueryOption<Boolean> JOIN_FALLBACK =
      new QueryOption<>("sortedJoinFallback", Syntax.flag());

  /** The broker's default of {@code streamingSortedMailboxReceive}. */
  public static final ServerKey<Boolean> MERGE_RECEIVE_KEY =
      new ServerKey<>("pinot.broker.", "streaming.sorted.mailbox.receive", Syntax.flag(), false);

  private MultiStageSettings() {}

  public static boolean mergesReceiveByDefault(PinotConfiguration brokerConfig) {
    return MERGE_RECEIVE_KEY.read(brokerConfig.subset("pinot.broker"));
  }
}
