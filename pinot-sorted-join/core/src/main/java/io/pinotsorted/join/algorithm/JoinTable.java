package io.pinotsorted.join.algorithm;

import io.pinotsorted.core.hash.KeyTable;
import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.vector.NumberVector;
import io.pinotsorted.core.vector.Vector;
import io.pinotsorted.join.spec.HashSpec;
import io.pinotsorted.join.spec.JoinType;
import io.pinotsorted.join.spec.Residual;
import io.pinotsorted.join.spec.Side;
import java.util.List;

/** The build side of a hash join: its rows, by key. Probes mark which of them have matched. */
final class JoinTable {
  final HashSpec spec;
  final Residual residual;
  final Batch rows;

  /** For each row, the id of its key. */
  final int[] ids;

  /** Where each key's rows start in {@link #rowsByKey}. Empty if a key's id is its one row. */
  final int[] starts;

  final int[] rowsByKey;
  private final List<Batch> parts;
  private final KeyTable keys;

  /** By row if there is a further condition, and otherwise by key. Empty if nobody will ask. */
  private final boolean[] matched;

  /** There are one or more {@code parts}. Only a lone one may be empty, and it has columns. */
  JoinTable(HashSpec spec, List<Batch> parts, Residual residual) {
    this.spec = spec;
    this.residual = residual;
    this.parts = parts;
    rows = Batch.chain(parts);
    keys = new KeyTable(spec.leftKeys().size());
    ids = rows.isEmpty() ? new int[0] : keys.add(keysOf(rows, spec.build()));
    boolean repeats = keys.size() < rows.size() && !needsOnlyKeys();
    starts = new int[repeats ? keys.size() + 2 : 0];
    rowsByKey = new int[repeats ? ids.length : 0];
    if (repeats) {
      groupByKey();
    }
    matched = new boolean[spec.endsWithBuildRows() ? rows.size() : 0];
  }

  /** With no further condition, a semi join pairs no rows. */
  boolean needsOnlyKeys() {
    return spec.type() == JoinType.SEMI && residual == Residual.NONE;
  }

  long widestRow() {
    return parts.stream().mapToLong(Batch::widestRow).max().orElseThrow();
  }

  /** The id of each probe row's key, or {@link KeyTable#ABSENT}. */
  int[] find(Batch probe) {
    if (probe.isEmpty()) {
      return new int[0];
    }
    Batch sought = keysOf(probe, spec.probe());
    int[] found = keys.find(sought);
    for (int column = 0; column < sought.width(); column++) {
      Vector values = sought.column(column);
      boolean mayFail =
          !spec.nullSafeKeys().contains(column)
              && (!(values instanceof NumberVector numbers) || numbers.mayHoldNulls());
      for (int i = 0; mayFail && i < found.length; i++) {
        found[i] = values.isNull(i) ? KeyTable.ABSENT : found[i];
      }
    }
    if (residual == Residual.NONE) {
      mark(found);
    }
    return found;
  }

  /** Notes the build rows of pairs that have passed the further condition. */
  void onPassed(int[] buildRows) {
    mark(buildRows);
  }

  boolean hasMatched(int row) {
    return matched[residual == Residual.NONE ? ids[row] : row];
  }

  private void mark(int[] places) {
    for (int i = 0; matched.length > 0 && i < places.length; i++) {
      if (places[i] >= 0) {
        matched[places[i]] = true;
      }
    }
  }

  private Batch keysOf(Batch batch, Side side) {
    return batch.project(spec.keys(side).stream().mapToInt(SortKey::column).toArray());
  }

  private void groupByKey() {
    for (int id : ids) {
      starts[id + 2]++;
    }
    for (int id = 2; id < starts.length; id++) {
      starts[id] += starts[id - 1];
    }
    for (int i = 0; i < ids.length; i++) {
      rowsByKey[starts[ids[i] + 1]++] = i;
    }
  }
}
