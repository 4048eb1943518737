package io.pinotsorted.multistage.protocol;

import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.join.spec.Comparison;
import io.pinotsorted.join.spec.Interval;
import io.pinotsorted.join.spec.JoinSpec;
import io.pinotsorted.join.spec.JoinType;
import io.pinotsorted.join.spec.MergeOn;
import io.pinotsorted.join.spec.Operand;
import io.pinotsorted.join.spec.Side;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.pinot.spi.data.FieldSpec.DataType;

/** A {@link JoinSpec} as the strings that a node's hint can carry from broker to server. */
final class SpecText {
  static final String KEYS_FIRST = "keysFirst";

  private SpecText() {}

  static Map<String, String> encode(JoinSpec spec, KeyOrder outputOrder, boolean keysFirst) {
    Map<String, String> text = new HashMap<>();
    text.put(KEYS_FIRST, Boolean.toString(keysFirst));
    text.put("outputOrder", encode(outputOrder.keys()));
    text.put(Protocol.RANGED, Boolean.toString(outputOrder.isRanged()));
    text.put("type", spec.type().name());
    text.put("mergeOn", spec.mergeOn().name());
    text.put("leftKeys", encode(spec.leftKeys()));
    text.put("rightKeys", encode(spec.rightKeys()));
    if (spec.interval() != null) {
      text.put("lower", encode(spec.interval().lower()));
      text.put("upper", encode(spec.interval().upper()));
    }
    if (spec.asofMatch() != null) {
      text.put("match", encode(spec.asofMatch()));
    }
    return text;
  }

  static JoinSpec decode(Map<String, String> text) {
    return new JoinSpec(
        JoinType.valueOf(read(text, "type").next()),
        keys(read(text, "leftKeys")),
        keys(read(text, "rightKeys")),
        MergeOn.valueOf(read(text, "mergeOn").next()),
        text.containsKey("lower")
            ? new Interval(comparison(read(text, "lower")), comparison(read(text, "upper")))
            : null,
        text.containsKey("match") ? comparison(read(text, "match")) : null);
  }

  static List<SortKey> decodeOutputOrder(Map<String, String> text) {
    return keys(read(text, "outputOrder"));
  }

  static String encodeColumns(List<Integer> columns) {
    return words(columns.toArray());
  }

  static List<Integer> decodeColumns(Map<String, String> text, String name) {
    List<Integer> columns = new ArrayList<>();
    read(text, name).forEachRemaining(word -> columns.add(Integer.valueOf(word)));
    return columns;
  }

  static List<SortKey> decodeKeys(Map<String, String> text, String name) {
    return keys(read(text, name));
  }

  static String encode(List<SortKey> keys) {
    return keys.stream()
        .map(key -> words(key.column(), key.storedType(), key.ascending(), key.nullsLast()))
        .collect(Collectors.joining(" "));
  }

  private static String encode(Comparison comparison) {
    return words(encode(comparison.first()), comparison.operator(), encode(comparison.second()));
  }

  private static String encode(Operand operand) {
    return words(
        operand.side(),
        operand.column(),
        operand.storedType(),
        operand.offset(),
        operand.roundsToFloat());
  }

  private static List<SortKey> keys(Iterator<String> words) {
    List<SortKey> keys = new ArrayList<>();
    while (words.hasNext()) {
      keys.add(
          new SortKey(
              Integer.parseInt(words.next()),
              DataType.valueOf(words.next()),
              Boolean.parseBoolean(words.next()),
              Boolean.parseBoolean(words.next())));
    }
    return keys;
  }

  private static Comparison comparison(Iterator<String> words) {
    return new Comparison(
        operand(words), Comparison.Operator.valueOf(words.next()), operand(words));
  }

  private static Operand operand(Iterator<String> words) {
    return new Operand(
        Side.valueOf(words.next()),
        Integer.parseInt(words.next()),
        DataType.valueOf(words.next()),
        offset(words.next()),
        Boolean.parseBoolean(words.next()));
  }

  /** Java prints every finite double with a point, and no long. */
  private static Number offset(String word) {
    if (word.contains(".")) {
      return Double.valueOf(word);
    }
    return Long.valueOf(word);
  }

  private static String words(Object... values) {
    return Stream.of(values).map(String::valueOf).collect(Collectors.joining(" "));
  }

  private static Iterator<String> read(Map<String, String> text, String name) {
    String words = Objects.requireNonNull(text.get(name), name);
    return Stream.of(words.split(" ")).filter(word -> !word.isEmpty()).iterator();
  }
}
