package io.pinotsorted.client.run;

import java.util.Map;

/** One running query, which owns what its streams hold. */
interface Execution extends AutoCloseable {
  /** Before the first row of an export: throws if rows will be missing. */
  default void confirmStart() {}

  /** Before the end is reported: throws if rows may have been missed. */
  default void confirmEnd() {}

  /** As {@link BatchedRows#needsChecksum}. */
  default boolean needsChecksum() {
    return false;
  }

  Map<String, Long> statistics();

  @Override
  void close();
}
