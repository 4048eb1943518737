package io.pinotsorted.planner.control;

import java.util.List;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.SqlBasicCall;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlOperatorBinding;
import org.apache.calcite.sql.fun.SqlLeadLagAggFunction;
import org.apache.calcite.sql.validate.SqlValidator;
import org.apache.calcite.sql.validate.SqlValidatorScope;

/**
 * {@code LAG} or {@code LEAD} with a default. Calcite's own takes that as never null, though the
 * value in the other row can be, and then plans away a {@code COUNT} or an {@code IS NULL} of it.
 */
final class NullableLag extends SqlLeadLagAggFunction {
  private static final List<NullableLag> BOTH =
      List.of(new NullableLag(SqlKind.LAG), new NullableLag(SqlKind.LEAD));

  private NullableLag(SqlKind kind) {
    super(kind);
  }

  /** For a statement that has not been planned yet. */
  static void useIn(SqlNode statement) {
    for (SqlBasicCall call : SqlTree.findAll(statement, SqlBasicCall.class)) {
      for (NullableLag function : BOTH) {
        if (call.operandCount() == 3 && call.getOperator().isName(function.getName(), false)) {
          call.setOperator(function);
        }
      }
    }
  }

  /** The inherited method would look the name up, and put Pinot's function back. */
  @Override
  public RelDataType deriveType(SqlValidator validator, SqlValidatorScope scope, SqlCall call) {
    call.getOperandList().forEach(operand -> validator.deriveType(scope, operand));
    return validateOperands(validator, scope, call);
  }

  @Override
  public RelDataType inferReturnType(SqlOperatorBinding call) {
    RelDataType type = super.inferReturnType(call);
    return call.getOperandType(0).isNullable()
        ? call.getTypeFactory().createTypeWithNullability(type, true)
        : type;
  }

  /** As in Pinot, which cannot run {@code IGNORE NULLS} here. */
  @Override
  public boolean allowsNullTreatment() {
    return false;
  }
}
