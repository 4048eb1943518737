package io.pinotsorted.orderby.config;

import io.pinotsorted.orderby.error.SelectionError;
import org.apache.pinot.spi.env.PinotConfiguration;

/**
 * A key in a Pinot process's configuration.
 *
 * @param prefix the part of the key that Pinot strips before it hands over the configuration
 */
public record ServerKey<T>(String prefix, String name, Syntax<T> syntax, T defaultValue) {
  /** A key of the query executor, whose configuration the plan maker is given. */
  public ServerKey(String name, Syntax<T> syntax, T defaultValue) {
    this("pinot.server.query.executor.", name, syntax, defaultValue);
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
            () ->
                SelectionError.SORTED_BAD_CONFIG.exception(
                    "%s is '%s', but it must be %s".formatted(fullName(), text, syntax.allowed())));
  }
}
