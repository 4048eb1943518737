package io.pinotsorted.orderby.soak;

import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;

/** A piece of SQL as Pinot spells it and as H2 does, with the parameters of H2's. */
record Sql(String pinot, String h2, List<Object> parameters) {
  Sql(String pinot, String h2) {
    this(pinot, h2, List.of());
  }

  static Sql same(String text) {
    return new Sql(text, text);
  }

  static Sql literal(Object value) {
    String text =
        value instanceof byte[] bytes ? HexFormat.of().formatHex(bytes) : value.toString();
    // Quoted, so that a decimal keeps its scale: in a consuming segment, Pinot compares that too.
    return new Sql("'" + text.replace("'", "''") + "'", "?", List.of(value));
  }

  /** Fills each {@code %s} of the pattern, in both spellings. */
  static Sql format(String pattern, Sql... parts) {
    List<Object> parameters = new ArrayList<>();
    Object[] pinot = new Object[parts.length];
    Object[] h2 = new Object[parts.length];
    for (int i = 0; i < parts.length; i++) {
      pinot[i] = parts[i].pinot;
      h2[i] = parts[i].h2;
      parameters.addAll(parts[i].parameters);
    }
    return new Sql(pattern.formatted(pinot), pattern.formatted(h2), parameters);
  }

  static Sql list(List<Sql> parts) {
    return parts.stream().reduce((a, b) -> format("%s, %s", a, b)).orElseThrow();
  }
}
