package io.pinotsorted.multistage.exchange;

import io.pinotsorted.core.exchange.MailboxKeeper;
import io.pinotsorted.multistage.protocol.PrivateField;
import java.util.Map;
import org.apache.commons.lang3.reflect.MethodUtils;
import org.apache.pinot.query.mailbox.MailboxService;
import org.apache.pinot.spi.query.QueryThreadContext;

/** Reaches the cache in which a node holds its receiving mailboxes. */
public final class MailboxCaches {
  private MailboxCaches() {}

  /** Keeps the mailboxes that the calling thread's query has on this node. */
  @SuppressWarnings("unchecked")
  public static void keep(MailboxKeeper keeper, MailboxService mailboxes) {
    Object cache = PrivateField.MAILBOX_CACHE.get(mailboxes);
    if (cache == null) {
      return;
    }
    try {
      // The cache is Guava's, whose package differs between Pinot's builds.
      Map<String, ?> byId = (Map<String, ?>) MethodUtils.invokeMethod(cache, "asMap");
      keeper.keep(QueryThreadContext.get().getExecutionContext(), byId);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }
}
