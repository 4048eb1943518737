package io.pinotsorted.client.sql;

import static io.pinotsorted.client.error.ClientError.SORTED_BAD_SQL;

import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.pinot.common.request.Expression;
import org.apache.pinot.common.request.Function;
import org.apache.pinot.common.request.Literal;
import org.apache.pinot.common.request.PinotQuery;
import org.jspecify.annotations.Nullable;

/** Finds the scripts in a compiled query, where each function's name has one spelling. */
final class GroovyScripts {
  private GroovyScripts() {}

  static List<String> in(PinotQuery query) {
    return Stream.concat(
            Stream.of(query.getSelectList(), query.getGroupByList(), query.getOrderByList())
                .flatMap(GroovyScripts::elements),
            Stream.of(query.getFilterExpression(), query.getHavingExpression())
                .filter(Objects::nonNull))
        .flatMap(GroovyScripts::in)
        .distinct()
        .toList();
  }

  private static Stream<String> in(Expression expression) {
    Function call = expression.getFunctionCall();
    if (call == null) {
      return Stream.empty();
    }
    List<Expression> operands = elements(call.getOperands()).toList();
    Stream<String> nested = operands.stream().flatMap(GroovyScripts::in);
    return "groovy".equals(call.getOperator())
        ? Stream.concat(Stream.of(script(operands)), nested)
        : nested;
  }

  private static String script(List<Expression> operands) {
    Literal script = operands.size() < 2 ? null : operands.get(1).getLiteral();
    if (script == null || !script.isSetStringValue()) {
      throw SORTED_BAD_SQL.exception("the second argument of groovy must be a script, in quotes");
    }
    return script.getStringValue();
  }

  private static Stream<Expression> elements(@Nullable List<Expression> list) {
    return Objects.requireNonNullElse(list, List.<Expression>of()).stream();
  }
}
