package io.pinotsorted.orderby.spi;

import io.pinotsorted.core.stream.KeyRanges;

/** Where a running scan learns which keys its reader still wants. It asks before each block. */
@FunctionalInterface
public interface SeekSource extends AutoCloseable {
  SeekSource NONE = () -> KeyRanges.ALL;

  /** The same instance for as long as there is no news. */
  KeyRanges wanted();

  /** The scan has ended. */
  @Override
  default void close() {}
}
