package io.pinotsorted.core.exchange;

import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.KeyRanges;
import org.jspecify.annotations.Nullable;

/**
 * The receiving end of a mailbox or a gRPC call. No method waits, and only the {@link Inbox}'s
 * thread calls them. Whenever a block, the end or a failure arrives, call {@link Inbox#wake}.
 */
public interface Sender {
  /** What an error calls this sender. */
  String name();

  /** How many batches may wait here unread. They count as memory. */
  int queueCapacity();

  /** The next batch, or null if there is none now. Throws if the sender has failed. */
  @Nullable Batch poll();

  /** Whether {@link #poll} has nothing more to give, ever. Asked after it returns null. */
  boolean isFinished();

  /** Says which keys are wanted, if the sender can be told. Never called after {@link #stop}. */
  default void keepOnly(KeyRanges wanted) {}

  /** Asks for no more rows. Called at most once, and never after the sender has finished. */
  void stop();
}
