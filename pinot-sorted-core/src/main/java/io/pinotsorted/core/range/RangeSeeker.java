package io.pinotsorted.core.range;

import io.pinotsorted.core.stream.Key;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.core.stream.SeekPolicy;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Tells an input which of its rows its guide can match. Before each batch that is a skip to the
 * guide's first key. Once most of its rows are found to match nothing, it is all the keys at hand.
 */
final class RangeSeeker {
  final RangeInput input;
  final RangeInput guide;
  private final int position;
  private final RangeOperator operator;
  private final SeekPolicy policy = new SeekPolicy();
  private boolean begun;

  /** The keys that have been sent are those before this one. Null once they are all. */
  private @Nullable Key covered = Key.START;

  RangeSeeker(List<RangeInput> inputs, int position, RangeOperator operator) {
    this.input = inputs.get(position);
    this.guide = inputs.get(operator.guideOf(position));
    this.position = position;
    this.operator = operator;
  }

  void beforeBatch() {
    if (!begun) {
      begun = true;
      awaitKeys();
    }
    KeyOrder order = input.order();
    Key first = guide.firstKey();
    if (order.compare(input.reached(), first) < 0) {
      input.skipTo(first);
    }
    long wasted = operator.unmatched(position);
    if (policy.wastesMostRows(input.rowsTaken(), wasted, guide.rowsTaken())
        && covered != null
        && order.compare(covered, order.later(first, input.reached())) <= 0) {
      for (int i = SeekPolicy.batchesToPreview(wasted); i > 0 && !guide.isEnded(); i--) {
        guide.load();
      }
      sendKeys();
      awaitKeys();
    }
  }

  /**
   * An input behind exchanges runs many batches ahead, so keys that keep pace with it come too
   * late. They are sent after each batch, as its senders may have other workers to serve meanwhile.
   */
  private void awaitKeys() {
    while (operator.awaitsGuide(position)
        && !guide.isEnded()
        && SeekPolicy.areFew(guide.rowsHeld())) {
      guide.load();
      if (SeekPolicy.areFew(guide.rowsHeld())) {
        sendKeys();
      }
    }
  }

  private void sendKeys() {
    covered = guide.isEnded() ? null : guide.reached();
    input.keepOnly(guide.leadingKeys());
  }
}
