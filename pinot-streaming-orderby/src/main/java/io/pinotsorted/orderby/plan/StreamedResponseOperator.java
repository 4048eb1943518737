package io.pinotsorted.orderby.plan;

import io.pinotsorted.orderby.merge.MergeSpec;
import io.pinotsorted.orderby.merge.StreamingSelectionOrderByCombineOperator;
import java.util.List;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.pinot.core.operator.blocks.results.BaseResultsBlock;
import org.apache.pinot.core.operator.blocks.results.SelectionResultsBlock;
import org.apache.pinot.core.operator.streaming.StreamingInstanceResponseOperator;
import org.apache.pinot.core.query.executor.ResultsBlockStreamer;

/** Pinot's streaming response, which also sends the schema when there are no rows. */
final class StreamedResponseOperator extends StreamingInstanceResponseOperator {
  private final ResultsBlockStreamer streamer;
  private boolean started;

  StreamedResponseOperator(
      StreamingSelectionOrderByCombineOperator combine,
      MergeSpec spec,
      ResultsBlockStreamer streamer) {
    // No fetch contexts: each segment is prefetched and released as the merge reaches it.
    super(combine, spec.segments(), List.of(), streamer, spec.query());
    this.streamer = streamer;
  }

  @Override
  protected BaseResultsBlock getCombinedResults() {
    BaseResultsBlock block = super.getCombinedResults();
    if (!started && block instanceof SelectionResultsBlock && block.getNumRows() == 0) {
      try {
        // Pinot drops a block with no rows.
        streamer.send(block);
      } catch (Exception e) {
        throw ExceptionUtils.<RuntimeException>rethrow(e);
      }
    }
    started = true;
    return block;
  }
}
