package io.pinotsorted.orderby.spi;

import io.pinotsorted.core.stream.KeyRanges;
import java.util.Map;
import java.util.function.Supplier;

/** Where a running scan learns which keys its reader still wants. It asks before each block. */
@FunctionalInterface
public interface SeekSource extends AutoCloseable {
  SeekSource NONE = () -> KeyRanges.ALL;

  /** The same instance for as long as there is no news. */
  KeyRanges wanted();

  /**
   * Takes what the scan read, under Pinot's names. Pinot loses that when a reader stops the scan.
   */
  default void onCounted(Supplier<Map<String, String>> statistics) {}

  /** The scan has ended. */
  @Override
  default void close() {}
}
