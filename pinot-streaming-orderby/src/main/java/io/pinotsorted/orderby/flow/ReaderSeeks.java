package io.pinotsorted.orderby.flow;

import io.pinotsorted.core.protocol.SeekOptions;
import io.pinotsorted.core.stream.KeyRanges;
import io.pinotsorted.orderby.spi.SeekSource;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Lets a reader tell its running gRPC scan which keys it wants. A call takes one request only, so
 * the keys come in the options of a second query, which names the first by its secret id. The scan
 * goes on over the segments that it holds, where a new scan might see others.
 */
public final class ReaderSeeks {
  private final Map<String, KeyRanges> wantedByScan = new ConcurrentHashMap<>();

  /** Hands over the keys that a query carries, if any, and if their scan still runs. */
  public void deliver(Map<String, String> options) {
    String keys = options.get(SeekOptions.KEYS);
    String scan = options.get(SeekOptions.SCAN);
    if (keys != null && scan != null) {
      wantedByScan.computeIfPresent(scan, (id, wanted) -> wanted.and(SeekOptions.decode(keys)));
    }
  }

  /** It takes no place here until it is first asked, since explain never ends a scan. */
  public SeekSource listen(Map<String, String> options) {
    String scan = options.get(SeekOptions.SCAN);
    return scan == null
        ? SeekSource.NONE
        : new SeekSource() {
          @Override
          public KeyRanges wanted() {
            return wantedByScan.computeIfAbsent(scan, id -> KeyRanges.ALL);
          }

          @Override
          public void close() {
            wantedByScan.remove(scan);
          }
        };
  }
}
