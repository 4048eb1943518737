package io.pinotsorted.orderby.plan;

import io.pinotsorted.orderby.merge.MergeSpec;
import io.pinotsorted.orderby.merge.StreamingSelectionOrderByCombineOperator;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.pinot.common.utils.DataSchema;
import org.apache.pinot.core.operator.InstanceResponseOperator;
import org.apache.pinot.core.operator.blocks.InstanceResponseBlock;
import org.apache.pinot.core.operator.blocks.results.BaseResultsBlock;
import org.apache.pinot.core.operator.blocks.results.ExceptionResultsBlock;
import org.apache.pinot.core.operator.blocks.results.SelectionResultsBlock;
import org.apache.pinot.core.query.utils.OrderByComparatorFactory;
import org.apache.pinot.spi.exception.QueryErrorMessage;

/** Collects the merge into the one block that a single-stage broker expects. */
final class SingleBlockResponseOperator extends InstanceResponseOperator {
  private final StreamingSelectionOrderByCombineOperator combine;

  SingleBlockResponseOperator(StreamingSelectionOrderByCombineOperator combine, MergeSpec spec) {
    super(combine, spec.segments(), List.of(), spec.query());
    this.combine = combine;
  }

  @Override
  protected InstanceResponseBlock getNextBlock() {
    List<Object[]> rows = new ArrayList<>();
    DataSchema schema = null;
    BaseResultsBlock block;
    try {
      for (block = getBaseBlock(); block instanceof SelectionResultsBlock; block = getBaseBlock()) {
        schema = block.getDataSchema();
        rows.addAll(block.getRows());
      }
    } finally {
      combine.stop();
    }
    if (block instanceof ExceptionResultsBlock || schema == null) {
      return buildInstanceResponseBlock(block);
    }
    // A comparator marks the block as sorted, which lets the broker merge it too.
    SelectionResultsBlock whole =
        new SelectionResultsBlock(
            schema,
            rows,
            OrderByComparatorFactory.getComparator(
                Objects.requireNonNull(_queryContext.getOrderByExpressions()),
                _queryContext.isNullHandlingEnabled()),
            _queryContext);
    List<QueryErrorMessage> errors = block.getErrorMessages();
    if (errors != null) {
      errors.forEach(whole::addErrorMessage);
    }
    InstanceResponseBlock response = buildInstanceResponseBlock(whole);
    block.getResultsMetadata().forEach(response::addMetadata);
    return response;
  }
}
