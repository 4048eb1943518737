/**
 * Reads and paces Pinot's mailboxes.
 *
 * <p>A sender stays at most four blocks ahead of each receiver. "No more" reaches even a sender
 * that has no rows for that receiver, and once all have said it, the sender ends its stage. Each
 * seek stays true for good, so messages may be late or overtake each other.
 *
 * <p>Pinot cancels a mailbox five minutes after it was last looked up, however busy it is. So if a
 * query's time-out is over four minutes, each node looks up its mailboxes once a minute. Pinot's
 * own receives also keep what a finished sender has sent until the mailbox expires, and a query
 * that takes the exact path fails once each time. So a server forgets such a query's mailboxes a
 * second after the broker has cancelled it.
 */
@InterfaceAudience.Private
@NullMarked
package io.pinotsorted.multistage.exchange;

import org.apache.pinot.spi.annotations.InterfaceAudience;
import org.jspecify.annotations.NullMarked;
