package io.pinotsorted.multistage.protocol;

import io.pinotsorted.core.error.Signature;
import io.pinotsorted.multistage.config.PlanError;
import java.util.List;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.apache.pinot.query.planner.logical.RexExpression.FunctionCall;

/**
 * A call to a function that does not exist, carried by every rewritten node. The plugin's operators
 * ignore it. Pinot's own refuse it by name, so a server without the plugin says what it lacks, and
 * signs that.
 */
final class MissingPluginGuard {
  static final FunctionCall CALL =
      new FunctionCall(
          ColumnDataType.BOOLEAN,
          PlanError.SORTED_SERVER_PLUGIN_MISSING.name() + Signature.OWN,
          List.of());

  private MissingPluginGuard() {}
}
