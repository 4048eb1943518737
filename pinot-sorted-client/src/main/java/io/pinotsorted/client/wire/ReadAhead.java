package io.pinotsorted.client.wire;

import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;

/** How far a server may run ahead of the reader. All of that is wasted if the reader stops. */
public enum ReadAhead {
  /** A few blocks, which keeps a distant server busy. */
  FULL(2 << 20),
  /** A few thousand rows, for a join that its LIMIT will probably stop soon. */
  SHORT(32 << 10);

  final int windowBytes;

  ReadAhead(int windowBytes) {
    this.windowBytes = windowBytes;
  }

  /** The window counts bytes, so a short one would hold tens of thousands of packed rows. */
  boolean takesColumnBlocks() {
    return this == FULL;
  }

  Map<String, String> addTo(Map<String, String> queryOptions) {
    Map<String, String> options = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    if (this == SHORT) {
      options.put("sortedSelectionMergeBlockSize", "1000");
    }
    options.putAll(queryOptions);
    return new HashMap<>(options);
  }
}
