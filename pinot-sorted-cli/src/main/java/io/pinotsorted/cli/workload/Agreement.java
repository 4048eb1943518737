package io.pinotsorted.cli.workload;

import com.fasterxml.jackson.databind.JsonNode;
import io.pinotsorted.client.catalog.RestClient;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.pinot.spi.utils.JsonUtils;

/** How two answers to one query compare, from the best case to the worst. */
enum Agreement {
  SAME("The answers agree."),
  OTHER_ORDER("The answers agree, but for the order of rows where the query leaves it open."),
  OTHER_TIES("The answers agree, but for which of the rows that tie are within the limit."),
  UNKNOWN("The answers differ in rows that may tie. Select the terms of the ORDER BY to tell."),
  DIFFERENT("The answers DIFFER.");

  /** Sums of doubles depend on the sequence of their terms. */
  private static final double TOLERANCE = 1e-9;

  private final String sentence;

  Agreement(String sentence) {
    this.sentence = sentence;
  }

  static Agreement of(SavedQuery query, Reply first, Reply second) {
    List<JsonNode> ones = first.rows();
    List<JsonNode> others = second.rows();
    if (ones.size() != others.size()
        || (!ones.isEmpty() && !first.schema().equals(second.schema()))) {
      return DIFFERENT;
    }
    if (areSame(ones, others)) {
      return SAME;
    }
    List<Integer> order = query.orderIn(RestClient.texts(first.schema().path("columnNames")));
    List<Integer> known = order.stream().takeWhile(column -> column >= 0).toList();
    List<JsonNode> keys = keysOf(ones, known);
    if (!areSame(keys, keysOf(others, known))) {
      return DIFFERENT;
    }
    if (areSameInAnyOrder(ones, others)) {
      return OTHER_ORDER;
    }
    // Only the rows at an edge of the page had rivals for their places.
    int from = 0;
    int to = keys.size();
    while (query.hasOffset() && from < to && isSame(keys.get(from), keys.get(0))) {
      from++;
    }
    while (keys.size() == query.limit()
        && from < to
        && isSame(keys.get(to - 1), keys.get(keys.size() - 1))) {
      to--;
    }
    if (!areSameInAnyOrder(ones.subList(from, to), others.subList(from, to))) {
      return DIFFERENT;
    }
    return known.size() == order.size() ? OTHER_TIES : UNKNOWN;
  }

  String sentence() {
    return sentence;
  }

  private static List<JsonNode> keysOf(List<JsonNode> rows, List<Integer> columns) {
    return rows.stream()
        .<JsonNode>map(
            row -> JsonUtils.newArrayNode().addAll(columns.stream().map(row::path).toList()))
        .toList();
  }

  private static boolean areSameInAnyOrder(List<JsonNode> ones, List<JsonNode> others) {
    Comparator<JsonNode> order = by(false).thenComparing(by(true));
    return areSame(ones.stream().sorted(order).toList(), others.stream().sorted(order).toList());
  }

  /** Orders rows by their doubles, or by all their other values. */
  private static Comparator<JsonNode> by(boolean doubles) {
    return (one, other) -> {
      for (int i = 0; i < one.size(); i++) {
        JsonNode a = one.path(i);
        JsonNode b = other.path(i);
        int order =
            doubles
                ? Double.compare(a.doubleValue(), b.doubleValue())
                : (a.isDouble() ? "" : a.toString()).compareTo(b.isDouble() ? "" : b.toString());
        if (order != 0) {
          return order;
        }
      }
      return 0;
    };
  }

  private static boolean areSame(List<JsonNode> ones, List<JsonNode> others) {
    return IntStream.range(0, ones.size()).allMatch(i -> isSame(ones.get(i), others.get(i)));
  }

  private static boolean isSame(JsonNode one, JsonNode other) {
    return one.equals((a, b) -> a.equals(b) || areClose(a, b) ? 0 : 1, other);
  }

  private static boolean areClose(JsonNode a, JsonNode b) {
    return a.isDouble()
        && b.isDouble()
        && Math.abs(a.doubleValue() - b.doubleValue()) <= TOLERANCE * Math.abs(a.doubleValue());
  }
}
