package io.pinotsorted.core.config;

import io.pinotsorted.core.error.SortedError;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.pinot.spi.env.PinotConfiguration;
import org.jspecify.annotations.Nullable;

/**
 * A key in a Pinot process's configuration.
 *
 * @param prefix the part of the key that Pinot strips before it hands over the configuration
 */
public record ServerKey<T>(
    String prefix, String name, Syntax<T> syntax, T defaultValue, @Nullable String alias) {
  private static final String EXECUTOR = "pinot.server.query.executor.";

  /** The system properties that are named like the executor's keys, without that prefix. */
  public static Map<String, Object> inSystemProperties() {
    return System.getProperties().stringPropertyNames().stream()
        .filter(key -> key.startsWith(EXECUTOR))
        .collect(Collectors.toMap(key -> key.substring(EXECUTOR.length()), System::getProperty));
  }

  public ServerKey(String prefix, String name, Syntax<T> syntax, T defaultValue) {
    this(prefix, name, syntax, defaultValue, null);
  }

  /** A key of the query executor, whose configuration the plan maker is given. */
  public ServerKey(String name, Syntax<T> syntax, T defaultValue) {
    this(EXECUTOR, name, syntax, defaultValue);
  }

  /** The same key, which also answers to another name. */
  public ServerKey<T> withAlias(String other) {
    return new ServerKey<>(prefix, name, syntax, defaultValue, other);
  }

  public boolean isSetIn(PinotConfiguration config) {
    return readAs(name, config).or(() -> readAs(alias, config)).isPresent();
  }

  public String fullName() {
    return prefix + name;
  }

  /** Throws on a bad value: read every key at start-up, so that the process does not start. */
  public T read(PinotConfiguration config) {
    Optional<T> own = readAs(name, config);
    Optional<T> aliased = readAs(alias, config);
    if (own.isPresent() && aliased.isPresent() && !own.equals(aliased)) {
      throw SortedError.SORTED_BAD_CONFIG.exception(
          "%s and %s are one key, but have different values. Remove the second"
              .formatted(fullName(), prefix + alias));
    }
    return own.or(() -> aliased).orElse(defaultValue);
  }

  private Optional<T> readAs(@Nullable String spelt, PinotConfiguration config) {
    return Optional.ofNullable(spelt)
        .map(config::getProperty)
        .map(
            text ->
                syntax
                    .parser()
                    .apply(text.strip())
                    .orElseThrow(
                        () ->
                            SortedError.SORTED_BAD_CONFIG.exception(
                                syntax.complaint(prefix + spelt, text))));
  }
}
