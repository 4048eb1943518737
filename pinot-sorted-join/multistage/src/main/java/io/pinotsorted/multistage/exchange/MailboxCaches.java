package io.pinotsorted.multistage.exchange;

import io.pinotsorted.core.config.Exactness;
import io.pinotsorted.core.exchange.MailboxKeeper;
import io.pinotsorted.multistage.protocol.PrivateField;
import java.util.Map;
import java.util.Optional;
import org.apache.commons.lang3.reflect.MethodUtils;
import org.apache.pinot.query.mailbox.MailboxService;
import org.apache.pinot.query.runtime.plan.OpChainExecutionContext;
import org.apache.pinot.spi.query.QueryThreadContext;

/** Reaches the cache in which a node holds its receiving mailboxes. */
public final class MailboxCaches {
  private MailboxCaches() {}

  /** Keeps the mailboxes that the calling thread's query has on this node. */
  public static void keep(MailboxKeeper keeper, MailboxService mailboxes) {
    cacheOf(mailboxes)
        .ifPresent(byId -> keeper.keep(QueryThreadContext.get().getExecutionContext(), byId));
  }

  /** For a sender of a merged plan, whose failure must leave no block at Pinot's receives. */
  public static void dropIfCancelled(MailboxService mailboxes) {
    cacheOf(mailboxes)
        .ifPresent(
            byId ->
                MailboxKeeper.dropIfCancelled(
                    QueryThreadContext.get().getExecutionContext(), byId));
  }

  /** For an operator of Pinot's, whose cap may fail a query that must be exact. */
  public static void dropIfExactAndCancelled(OpChainExecutionContext context) {
    if (Exactness.isRequired(context.getOpChainMetadata())) {
      dropIfCancelled(context.getMailboxService());
    }
  }

  @SuppressWarnings("unchecked")
  private static Optional<Map<String, ?>> cacheOf(MailboxService mailboxes) {
    Object cache = PrivateField.MAILBOX_CACHE.get(mailboxes);
    try {
      // The cache is Guava's, whose package differs between Pinot's builds.
      return cache == null
          ? Optional.empty()
          : Optional.of((Map<String, ?>) MethodUtils.invokeMethod(cache, "asMap"));
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }
}
