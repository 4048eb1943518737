package io.pinotsorted.core.range;

import io.pinotsorted.core.stream.Key;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.core.stream.SeekPolicy;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Tells an input which of its rows its guide can match. Before each batch that is a skip to the
 * guide's first key. Once most of its rows are found to match nothing, it is all the keys at hand.
 */
final class RangeSeeker {
  final RangeInput input;
  final RangeInput guide;
  private final LongSupplier unmatched;
  private final SeekPolicy policy = new SeekPolicy();

  /** The keys that have been sent are those before this one. Null once they are all. */
  private @Nullable Key covered = Key.START;

  RangeSeeker(RangeInput input, RangeInput guide, LongSupplier unmatched) {
    this.input = input;
    this.guide = guide;
    this.unmatched = unmatched;
  }

  void beforeBatch() {
    KeyOrder order = input.order();
    Key first = guide.firstKey();
    if (order.compare(input.reached(), first) < 0) {
      input.skipTo(first);
    }
    long wasted = unmatched.getAsLong();
    if (policy.wastesMostRows(input.rowsTaken(), wasted, guide.rowsTaken())
        && covered != null
        && order.compare(covered, order.later(first, input.reached())) <= 0) {
      for (int i = SeekPolicy.batchesToPreview(wasted); i > 0 && !guide.isEnded(); i--) {
        guide.load();
      }
      covered = guide.isEnded() ? null : guide.reached();
      input.keepOnly(guide.leadingKeys());
    }
  }
}
