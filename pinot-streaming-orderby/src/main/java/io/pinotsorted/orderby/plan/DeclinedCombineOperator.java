package io.pinotsorted.orderby.plan;

import io.pinotsorted.orderby.merge.Explanation;
import io.pinotsorted.orderby.merge.MergeSpec;
import org.apache.pinot.core.operator.ExplainAttributeBuilder;
import org.apache.pinot.core.operator.blocks.results.BaseResultsBlock;
import org.apache.pinot.core.operator.combine.BaseCombineOperator;
import org.apache.pinot.core.plan.ExplainInfo;

/** Pinot's own combine as explain shows it, plus the reason that it was chosen. It never runs. */
final class DeclinedCombineOperator extends BaseCombineOperator<BaseResultsBlock> {
  private final BaseCombineOperator<?> stock;
  private final Explanation explanation;

  @SuppressWarnings("NullAway") // An operator that never runs needs no merger.
  DeclinedCombineOperator(BaseCombineOperator<?> stock, MergeSpec spec) {
    super(null, stock.getChildOperators(), spec.query(), spec.pool());
    this.stock = stock;
    this.explanation = spec.explanation().get();
  }

  @Override
  public String toExplainString() {
    return stock.toExplainString() + explanation.toText();
  }

  @Override
  public ExplainInfo getExplainInfo() {
    ExplainInfo info = stock.getExplainInfo();
    ExplainAttributeBuilder attributes = new ExplainAttributeBuilder();
    info.getAttributes().forEach(attributes::putAttribute);
    explanation.addTo(attributes);
    return new ExplainInfo(info.getTitle(), attributes.build(), info.getInputs());
  }

  @Override
  protected BaseResultsBlock getNextBlock() {
    throw new UnsupportedOperationException("This operator is only explained");
  }

  @Override
  protected void processSegments() {}

  @Override
  protected void onProcessSegmentsException(Throwable t) {}

  @Override
  protected void onProcessSegmentsFinish() {}
}
