package io.pinotsorted.planner.control;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.pinot.common.response.BrokerResponse;
import org.apache.pinot.common.response.broker.BrokerResponseNative;
import org.apache.pinot.common.response.broker.BrokerResponseNativeV2;
import org.apache.pinot.common.response.broker.ResultTable;
import org.apache.pinot.common.utils.DataSchema;

/**
 * Puts a report where Pinot's clients expect free text already: in {@code traceInfo}, and in a
 * plan. The operators' statistics become a property of their own, by its getter.
 */
final class Responses {
  private static final String NOTE = "SORTED_NOTE";

  private Responses() {}

  /** The multi-stage engine's own response has a constant, empty {@code traceInfo}. */
  private static class Traced extends BrokerResponseNativeV2 {
    private final Map<String, String> traceInfo;

    Traced(Map<String, String> traceInfo) {
      this.traceInfo = traceInfo;
    }

    @Override
    public Map<String, String> getTraceInfo() {
      return traceInfo;
    }
  }

  /** A multi-stage response with statistics. */
  public static final class MultiStage extends Traced {
    private final List<OperatorStatistics> operators;

    private MultiStage(Map<String, String> traceInfo, List<OperatorStatistics> operators) {
      super(traceInfo);
      this.operators = operators;
    }

    public List<OperatorStatistics> getSortedOperators() {
      return operators;
    }
  }

  /** A single-stage response with statistics. */
  public static final class SingleStage extends BrokerResponseNative {
    private final List<OperatorStatistics> operators;

    private SingleStage(List<OperatorStatistics> operators) {
      this.operators = operators;
    }

    public List<OperatorStatistics> getSortedOperators() {
      return operators;
    }
  }

  /** Counts the time of an earlier run. */
  static BrokerResponse withTimeAdded(BrokerResponse response, long millis) {
    BrokerResponse own = unshared(response);
    if (own instanceof BrokerResponseNativeV2 multiStage) {
      multiStage.setTimeUsedMs(own.getTimeUsedMs() + millis);
    } else if (own instanceof BrokerResponseNative plain) {
      plain.setTimeUsedMs(own.getTimeUsedMs() + millis);
    }
    return own;
  }

  static BrokerResponse withReport(
      BrokerResponse response, String text, List<OperatorStatistics> operators) {
    Map<String, String> traceInfo = new HashMap<>(response.getTraceInfo());
    traceInfo.put(QueryReport.KEY, text);
    if (response instanceof BrokerResponseNativeV2) {
      return copy(
          response,
          operators.isEmpty() ? new Traced(traceInfo) : new MultiStage(traceInfo, operators));
    }
    BrokerResponse own =
        !operators.isEmpty() && response.getClass() == BrokerResponseNative.class
            ? copy(response, new SingleStage(operators))
            : unshared(response);
    if (own instanceof BrokerResponseNative plain) {
      plain.setTraceInfo(traceInfo);
    }
    return own;
  }

  /**
   * The multi-stage engine gives a plan as one text, and the single-stage engine as a row for each
   * operator.
   */
  static ResultTable withNotes(ResultTable plan, List<String> notes) {
    List<String> lines = notes.stream().map(note -> NOTE + "(" + note + ")").toList();
    List<String> columns = List.of(plan.getDataSchema().getColumnNames());
    List<Object[]> rows = new ArrayList<>(plan.getRows());
    int text = columns.indexOf("PLAN");
    if (text >= 0 && !lines.isEmpty()) {
      Object[] row = rows.get(0).clone();
      row[text] = row[text].toString().stripTrailing() + "\n" + String.join("\n", lines) + "\n";
      rows.set(0, row);
    } else if (plan.getDataSchema().equals(DataSchema.EXPLAIN_RESULT_SCHEMA)) {
      lines.forEach(line -> rows.add(new Object[] {line, -1, -1}));
    }
    return new ResultTable(plan.getDataSchema(), rows);
  }

  /** Some of Pinot's responses are constants that all queries share. */
  private static BrokerResponse unshared(BrokerResponse response) {
    return response.getClass() == BrokerResponseNative.class
        ? copy(response, new BrokerResponseNative())
        : response;
  }

  private static BrokerResponse copy(BrokerResponse from, BrokerResponse to) {
    try {
      for (Field field : FieldUtils.getAllFields(from.getClass())) {
        if (!Modifier.isStatic(field.getModifiers())) {
          FieldUtils.writeField(field, to, FieldUtils.readField(field, from, true), true);
        }
      }
      return to;
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
  }
}
