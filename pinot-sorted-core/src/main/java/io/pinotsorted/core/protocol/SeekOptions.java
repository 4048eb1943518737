package io.pinotsorted.core.protocol;

import io.pinotsorted.core.codec.Wire;
import io.pinotsorted.core.stream.KeyRanges;
import java.util.Base64;

/** The query options by which the reader seeks in a scan. They are not for users. */
public final class SeekOptions {
  /** A random id, on the scan and on each query that seeks in it. */
  public static final String SCAN = "sortedSeekScan";

  /** The keys that are wanted. */
  public static final String KEYS = "sortedSeekKeysV2";

  private SeekOptions() {}

  public static String encode(KeyRanges wanted) {
    return Base64.getEncoder().encodeToString(Wire.encode(wanted));
  }

  public static KeyRanges decode(String keys) {
    return Wire.decodeRanges(Base64.getDecoder().decode(keys));
  }
}
