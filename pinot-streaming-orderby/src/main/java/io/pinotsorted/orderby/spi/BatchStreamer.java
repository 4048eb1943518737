package io.pinotsorted.orderby.spi;

import org.apache.pinot.core.query.executor.ResultsBlockStreamer;

/**
 * A streamer that feeds a merge or a join of the plugin's. It gets columns in the order selected,
 * as {@link io.pinotsorted.core.stream.BatchRows}. Some ten blocks are on their way before that
 * reader can stop a scan, so blocks grow slowly.
 */
@FunctionalInterface
public interface BatchStreamer extends ResultsBlockStreamer {
  default SeekSource seeks() {
    return SeekSource.NONE;
  }
}
