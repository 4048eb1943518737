package io.pinotsorted.core.stream;

import java.util.List;
import java.util.ServiceLoader;

/**
 * Lets tests watch the streams that operators pass to each other. An operator takes its inputs
 * through {@link #watch}, which returns them as they are unless a monitor is on the class path.
 */
public abstract class StreamMonitor {
  private static final List<StreamMonitor> INSTALLED =
      ServiceLoader.load(StreamMonitor.class, StreamMonitor.class.getClassLoader()).stream()
          .map(ServiceLoader.Provider::get)
          .toList();

  public static OrderedStream watch(OrderedStream stream) {
    return INSTALLED.isEmpty() ? stream : INSTALLED.get(0).wrap(stream);
  }

  protected abstract OrderedStream wrap(OrderedStream stream);
}
