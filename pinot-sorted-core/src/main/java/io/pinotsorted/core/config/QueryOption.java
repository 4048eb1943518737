package io.pinotsorted.core.config;

import io.pinotsorted.core.error.SortedError;
import java.util.Map;
import java.util.Optional;

/** A {@code SET} option. Its name and value match in any letter case. */
public record QueryOption<T>(String name, Syntax<T> syntax) {
  /** The query's value, if it sets one. A bad value, or two that differ, fails the query. */
  public Optional<T> read(Map<String, String> options) {
    Optional<T> found = Optional.empty();
    // Pinot restores the letter case of its own options only.
    for (Map.Entry<String, String> option : options.entrySet()) {
      if (option.getKey().equalsIgnoreCase(name)) {
        T value = parse(String.valueOf(option.getValue()));
        if (found.isPresent() && !found.get().equals(value)) {
          throw SortedError.SORTED_BAD_OPTION.exception(
              "%s is set twice, to %s and to %s".formatted(name, found.get(), value));
        }
        found = Optional.of(value);
      }
    }
    return found;
  }

  /** Fails the query if {@code value} is above the ceiling that the operator set. */
  public <N extends Number> N within(N value, ServerKey<N> ceilingKey, N ceiling) {
    if (value.longValue() > ceiling.longValue()) {
      throw SortedError.SORTED_BAD_OPTION.exception(
          "%s is %s, but this server allows at most %s (%s)"
              .formatted(name, value, ceiling, ceilingKey.fullName()));
    }
    return value;
  }

  private T parse(String text) {
    return syntax
        .parser()
        .apply(text.strip())
        .orElseThrow(() -> SortedError.SORTED_BAD_OPTION.exception(syntax.complaint(name, text)));
  }
}
