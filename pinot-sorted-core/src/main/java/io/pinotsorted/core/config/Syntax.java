package io.pinotsorted.core.config;

import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The values that a setting takes.
 *
 * @param allowed completes the sentence "it must be ..."
 * @param parser gives nothing for a bad value
 * @param words the values, if they can be listed
 */
public record Syntax<T>(String allowed, Function<String, Optional<T>> parser, List<String> words) {
  private static final Pattern SIZE = Pattern.compile("(\\d+) *(?:([KMGT])I?)?B?");

  private Syntax(String allowed, Function<String, Optional<T>> parser) {
    this(allowed, parser, List.of());
  }

  /** What is wrong with a setting's bad value. */
  public String complaint(String name, String text) {
    return "%s is '%s', but it must be %s%s"
        .formatted(
            name,
            text,
            allowed,
            Spelling.nearMiss(text, words).map(". Did you mean %s?"::formatted).orElse(""));
  }

  public static Syntax<Boolean> flag() {
    return oneOf(true, false);
  }

  /** Matches each choice's {@code toString} in any letter case. */
  @SafeVarargs
  public static <T> Syntax<T> oneOf(T... choices) {
    List<T> list = Arrays.asList(choices);
    return new Syntax<>(
        "one of " + list,
        text -> list.stream().filter(choice -> choice.toString().equalsIgnoreCase(text)).findAny(),
        list.stream().map(String::valueOf).toList());
  }

  public static Syntax<Integer> integer(int min, int max) {
    return new Syntax<>(
        "a whole number from " + min + " to " + max,
        text -> number(text, Integer::valueOf).filter(n -> n >= min && n <= max));
  }

  public static Syntax<Double> ratio() {
    return new Syntax<>(
        "a number from 0 to 1",
        text -> number(text, Double::valueOf).filter(n -> n >= 0 && n <= 1));
  }

  public static Syntax<BigDecimal> amount() {
    return new Syntax<>(
        "a plain number that is not negative",
        text -> Optional.of(text).filter(it -> it.matches("\\d*\\.?\\d+")).map(BigDecimal::new));
  }

  public static Syntax<Long> bytes() {
    return new Syntax<>("a size in bytes, such as 65536, 64K, 16M or 2G", Syntax::parseBytes);
  }

  public static Syntax<String> text() {
    return new Syntax<>("some text", text -> Optional.of(text).filter(t -> !t.isEmpty()));
  }

  private static <N> Optional<N> number(String text, Function<String, N> parser) {
    try {
      return Optional.of(parser.apply(text));
    } catch (NumberFormatException e) {
      return Optional.empty();
    }
  }

  private static Optional<Long> parseBytes(String text) {
    Matcher size = SIZE.matcher(text.toUpperCase(Locale.ROOT));
    if (!size.matches()) {
      return Optional.empty();
    }
    int shift = size.group(2) == null ? 0 : 10 * ("KMGT".indexOf(size.group(2)) + 1);
    return number(size.group(1), Long::valueOf)
        .filter(n -> n <= Long.MAX_VALUE >> shift)
        .map(n -> n << shift);
  }
}
