package io.pinotsorted.core.group;

import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.ForwardingStream;
import io.pinotsorted.core.stream.Gallop;
import io.pinotsorted.core.stream.Key;
import io.pinotsorted.core.stream.KeyRanges;
import io.pinotsorted.core.stream.OrderedStream;
import org.jspecify.annotations.Nullable;

/**
 * The first groups of a stream, and all that tie with the last of those. A reader that merges
 * several such streams may pick any of the groups that tie, so each of them must be whole.
 */
public final class FirstGroups extends ForwardingStream {
  private final int tiedKeys;
  private long left;
  private Key last = Key.START;
  private boolean ended;
  private boolean cut;

  /** Groups tie if their first {@code tiedKeys} keys do. */
  public FirstGroups(OrderedStream groups, long limit, int tiedKeys) {
    super(groups);
    this.left = limit;
    this.tiedKeys = tiedKeys;
  }

  /** Whether it ended before its input did. */
  public boolean wasCut() {
    return cut;
  }

  @Override
  public @Nullable Batch next() {
    Batch batch = ended ? null : input.next();
    if (batch == null) {
      return null;
    }
    int counted = (int) Math.min(left, batch.size());
    left -= counted;
    if (left > 0) {
      return batch;
    }
    last = counted > 0 ? order().keyAt(batch, counted - 1).first(tiedKeys) : last;
    int end = Gallop.endOfRun(counted, batch.size(), row -> !isPast(order().keyAt(batch, row)));
    cut = end < batch.size() || isPast(batch.bound());
    ended = cut;
    return batch.slice(0, end);
  }

  /** It counts groups, so none may be skipped. */
  @Override
  public void skipTo(Key key) {}

  @Override
  public void keepOnly(KeyRanges wanted) {}

  private boolean isPast(Key key) {
    return order().compare(last, key.first(tiedKeys)) < 0;
  }
}
