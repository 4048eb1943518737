package io.pinotsorted.multistage.operator;

import io.pinotsorted.join.spec.Residual;
import io.pinotsorted.multistage.protocol.SortedJoinNode;
import java.util.AbstractList;
import java.util.List;
import org.apache.pinot.common.utils.DataSchema;
import org.apache.pinot.query.planner.plannode.JoinNode;
import org.apache.pinot.query.runtime.operator.operands.TransformOperand;
import org.apache.pinot.query.runtime.operator.operands.TransformOperandFactory;
import org.apache.pinot.spi.utils.BooleanUtils;
import org.jspecify.annotations.Nullable;

/** The rest of a join's condition, as Pinot evaluates it. */
final class ResidualCondition implements Residual {
  private final TransformOperand[] terms;
  private final Pair pair;

  /** Two rows seen as one, so that a pair that fails is never copied. */
  private static final class Pair extends AbstractList<@Nullable Object> {
    private final int leftWidth;
    private final int width;
    private @Nullable Object[] left = {};
    private @Nullable Object[] right = {};

    /** The widths are the schema's, since a watermark's row is longer. */
    Pair(int leftWidth, int width) {
      this.leftWidth = leftWidth;
      this.width = width;
    }

    @Override
    public @Nullable Object get(int column) {
      return column < leftWidth ? left[column] : right[column - leftWidth];
    }

    @Override
    public int size() {
      return width;
    }
  }

  private ResidualCondition(List<TransformOperand> terms, Pair pair) {
    this.pair = pair;
    this.terms = terms.toArray(new TransformOperand[0]);
  }

  static Residual of(JoinNode join) {
    DataSchema schema = SortedJoinNode.pairSchema(join.getInputs());
    List<TransformOperand> terms =
        SortedJoinNode.residualOf(join).stream()
            .map(term -> TransformOperandFactory.getTransformOperand(term, schema))
            .toList();
    Pair pair = new Pair(join.getInputs().get(0).getDataSchema().size(), schema.size());
    return terms.isEmpty() ? Residual.NONE : new ResidualCondition(terms, pair);
  }

  @Override
  public boolean test(@Nullable Object[] left, @Nullable Object[] right) {
    pair.left = left;
    pair.right = right;
    for (TransformOperand term : terms) {
      if (!BooleanUtils.isTrueInternalValue(term.apply(pair))) {
        return false;
      }
    }
    return true;
  }
}
