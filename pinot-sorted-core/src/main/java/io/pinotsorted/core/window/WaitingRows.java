package io.pinotsorted.core.window;

import io.pinotsorted.core.error.SortedError;
import io.pinotsorted.core.memory.ResourceSettings;
import io.pinotsorted.core.memory.Workspace;
import io.pinotsorted.core.spill.RowBuffer;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.Key;
import java.util.ArrayList;
import java.util.List;

/** The rows whose results are not all known yet. Only those that outlast their batch are held. */
final class WaitingRows {
  private final Workspace workspace;
  private final int maxRows;
  private final RowBuffer held;
  private Batch latest = Batch.EMPTY;
  private int latestDropped;

  /** Rows past {@code maxRows} spill. */
  WaitingRows(int maxRows, Workspace workspace) {
    this.workspace = workspace;
    this.maxRows = maxRows;
    this.held =
        new RowBuffer(
            workspace, WindowMemory.HOLDER, maxRows, RowBuffer.sequentialPageBytes(workspace));
  }

  long size() {
    return held.end() - held.first() + latest.size() - latestDropped;
  }

  void add(Batch batch) {
    if (size() > maxRows && !workspace.settings().spill()) {
      throw SortedError.SORTED_WINDOW_ROW_LIMIT.exception(
          "A window must hold more than %d rows, and spilling is off. Raise maxRowsInWindow, or turn on %s"
              .formatted(maxRows, ResourceSettings.SPILL.name()));
    }
    if (latestDropped < latest.size()) {
      held.add(latest.slice(latestDropped, latest.size()));
    }
    latest = batch.withBound(Key.START);
    latestDropped = 0;
  }

  /** The oldest rows: at least one, and at most {@code max} or what makes a batch. */
  Batch first(long max) {
    List<Batch> parts = new ArrayList<>();
    long wanted = Math.min(Math.min(max, size()), workspace.settings().blockSize());
    long bytes = 0;
    for (long taken = 0; taken < wanted && bytes < workspace.batchBytes(); ) {
      long number = held.first() + taken;
      int from = number < held.end() ? held.seek(number) : latestDropped;
      Batch source = number < held.end() ? held.batch() : latest;
      Batch part = source.slice(from, (int) Math.min(source.size(), from + wanted - taken));
      parts.add(part);
      taken += part.size();
      bytes += part.size() * source.widestRow();
    }
    return Batch.concat(parts);
  }

  void drop(int count) {
    long ofHeld = Math.min(count, held.end() - held.first());
    held.dropBefore(held.first() + ofHeld);
    latestDropped += (int) (count - ofHeld);
  }

  void close() {
    held.close();
    latest = Batch.EMPTY;
    latestDropped = 0;
  }
}
