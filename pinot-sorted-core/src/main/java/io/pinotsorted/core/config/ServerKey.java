package io.pinotsorted.core.config;

import io.pinotsorted.core.error.SortedError;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.pinot.spi.env.PinotConfiguration;

/**
 * A key in a Pinot process's configuration.
 *
 * @param prefix the part of the key that Pinot strips before it hands over the configuration
 */
public record ServerKey<T>(String prefix, String name, Syntax<T> syntax, T defaultValue) {
  static final String EXECUTOR = "pinot.server.query.executor.";

  /** The system properties that are named like the executor's keys, without that prefix. */
  public static Map<String, Object> inSystemProperties() {
    return System.getProperties().stringPropertyNames().stream()
        .filter(key -> key.startsWith(EXECUTOR))
        .collect(Collectors.toMap(key -> key.substring(EXECUTOR.length()), System::getProperty));
  }

  /** A key of the query executor, whose configuration the plan maker is given. */
  public ServerKey(String name, Syntax<T> syntax, T defaultValue) {
    this(EXECUTOR, name, syntax, defaultValue);
  }

  public boolean isSetIn(PinotConfiguration config) {
    return config.getProperty(name) != null;
  }

  public String fullName() {
    return prefix + name;
  }

  /** Throws on a bad value: read every key at start-up, so that the process does not start. */
  public T read(PinotConfiguration config) {
    String text = config.getProperty(name);
    if (text == null) {
      return defaultValue;
    }
    return syntax
        .parser()
        .apply(text.strip())
        .orElseThrow(
            () -> SortedError.SORTED_BAD_CONFIG.exception(syntax.complaint(fullName(), text)));
  }
}
