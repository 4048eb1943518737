package io.pinotsorted.orderby.plan;

import io.pinotsorted.orderby.merge.MergeSpec;
import io.pinotsorted.orderby.merge.StreamingGroupByCombineOperator;
import java.util.List;
import org.apache.pinot.core.operator.InstanceResponseOperator;
import org.apache.pinot.core.operator.blocks.InstanceResponseBlock;
import org.apache.pinot.core.operator.blocks.results.BaseResultsBlock;
import org.apache.pinot.core.operator.blocks.results.ExceptionResultsBlock;

/** Gives the one block of groups that a single-stage broker expects, with the scans' statistics. */
final class GroupResponseOperator extends InstanceResponseOperator {
  private final StreamingGroupByCombineOperator combine;

  GroupResponseOperator(StreamingGroupByCombineOperator combine, MergeSpec spec) {
    super(combine, spec.segments(), List.of(), spec.query());
    this.combine = combine;
  }

  @Override
  protected InstanceResponseBlock getNextBlock() {
    try {
      BaseResultsBlock groups = getBaseBlock();
      if (groups instanceof ExceptionResultsBlock) {
        return buildInstanceResponseBlock(groups);
      }
      BaseResultsBlock statistics = getBaseBlock();
      InstanceResponseBlock response = buildInstanceResponseBlock(groups);
      statistics.getResultsMetadata().forEach(response::addMetadata);
      return response;
    } finally {
      combine.stop();
    }
  }
}
