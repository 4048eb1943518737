package io.pinotsorted.core.exchange;

import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.ForwardingStream;
import io.pinotsorted.core.stream.Key;
import io.pinotsorted.core.stream.KeyRanges;
import io.pinotsorted.core.stream.OrderedStream;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Rows from another process, which is told what its reader wants when that is worth a message.
 * Ranges always are. A skip is only once a whole batch has arrived that it makes needless, as a
 * join asks for a short one before nearly every batch.
 */
public final class RemoteStream extends ForwardingStream {
  private final Consumer<KeyRanges> sender;
  private KeyRanges wanted = KeyRanges.ALL;
  private Key skip = Key.START;

  public RemoteStream(OrderedStream input, Consumer<KeyRanges> sender) {
    super(input);
    this.sender = sender;
  }

  @Override
  public @Nullable Batch next() {

    Batch arrived = input.next();
    if (arrived == null) {
      return null;
    }
    Batch batch = wanted.keep(arrived, order());
    // A bare bound counts too: its sender reads on for this reader, even if the rows go to another.
    if (skip.size() > 0 && order().compare(order().reachedBy(batch), skip) < 0) {
      keepOnly(KeyRanges.from(order(), skip));
      skip = Key.START;
    }
    return batch;
  }

  @Override
  public void skipTo(Key key) {
    skip = key.first(1);
  }

  @Override
  public void keepOnly(KeyRanges ranges) {
    // The batches that were on their way would each repeat a skip, and with it a long list of keys.
    if (!ranges.includes(wanted)) {
      wanted = wanted.and(ranges);
      sender.accept(wanted);
    }
  }
}
