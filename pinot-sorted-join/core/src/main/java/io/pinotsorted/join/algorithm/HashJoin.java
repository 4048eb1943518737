package io.pinotsorted.join.algorithm;

import io.pinotsorted.core.group.Arguments;
import io.pinotsorted.core.hash.KeyTable;
import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.Key;
import io.pinotsorted.core.vector.DictionaryVector;
import io.pinotsorted.core.vector.NumberVector;
import io.pinotsorted.core.vector.Vector;
import io.pinotsorted.join.spec.JoinSpec;
import io.pinotsorted.join.spec.JoinType;
import io.pinotsorted.join.spec.Residual;
import io.pinotsorted.join.spec.Side;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.BiFunction;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * The equi join of rows that are all in memory. The constructor builds a table of one side and
 * looks up the other's rows, on any thread; {@link #next} then gives the pairs, a few at a time.
 *
 * <p>Pairs follow the sequence of the probe side. That is the left, or the right in a RIGHT join,
 * so the side that is kept is never the one that is padded last.
 */
final class HashJoin {
  private static final int NULL = DictionaryVector.NULL;

  private final Residual residual;
  private final boolean mirrored;
  private final boolean semi;
  private final boolean padsProbe;
  private final List<Batch> buildParts;
  private final Batch build;
  private final List<Batch> probes;

  /** For each probe row, the id of its key. */
  private final int[][] ids;

  /** For each probe batch, how many pairs it has left, with those that are padded. */
  private final long[] pairsLeft;

  private final int[] buildIds;

  /** Where each key's rows start in {@link #rowsByKey}. Empty if a key's id is its one row. */
  private int[] starts = {};

  private int[] rowsByKey = {};
  private int largestGroup;
  private long probesUnmatched;

  /** The build rows that need no padding. Null unless they may. */
  private final boolean @Nullable [] matched;

  // How far it has come: the probe batch, its row, and that row's partners.
  private int part;
  private int row;
  private int partnersDone;
  private boolean rowMatched;

  /** Rows of one side. With no {@code rows}, they are consecutive from {@code from}. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  record Picked(Batch batch, int @Nullable [] rows, int from, int size, boolean padded) {
    int[] numbers() {
      return rows != null ? rows : IntStream.range(from, from + size).toArray();
    }

    Batch toBatch() {
      return rows == null
          ? batch.slice(from, from + size).withBound(Key.START)
          : padded ? batch.pickOrPad(rows) : batch.pick(rows);
    }
  }

  record Pairs(Picked left, Picked right) {}

  /**
   * Each side has one or more batches. Only a side's one batch may be empty, and it has columns.
   */
  HashJoin(JoinSpec spec, List<Batch> left, List<Batch> right, Residual residual) {
    JoinType type = spec.type();
    this.residual = residual;
    mirrored = type == JoinType.RIGHT;
    semi = type == JoinType.SEMI;
    padsProbe = mirrored || type.padsLeftRows();
    buildParts = mirrored ? left : right;
    build = Batch.chain(buildParts);
    probes = mirrored ? right : left;
    matched = type == JoinType.FULL ? new boolean[build.size()] : null;
    KeyTable table = new KeyTable(spec.leftKeys().size());
    buildIds =
        build.isEmpty()
            ? new int[0]
            : table.add(keysOf(build, mirrored ? spec.leftKeys() : spec.rightKeys()));
    // With no further condition, a semi join needs no row of its right side.
    if (table.size() < build.size() && !(semi && residual == Residual.NONE)) {
      groupByKey(table.size());
    }
    ids = new int[probes.size()][];
    pairsLeft = new long[ids.length];
    for (int i = 0; i < ids.length; i++) {
      Batch probe = probes.get(i);
      ids[i] =
          probe.isEmpty()
              ? new int[0]
              : find(table, keysOf(probe, mirrored ? spec.rightKeys() : spec.leftKeys()));
      pairsLeft[i] = countPairs(ids[i]);
    }
  }

  /** Before any further condition. */
  long numPairs() {
    return LongStream.of(pairsLeft).sum();
  }

  /** The most build rows that one probe row must be paired with. */
  int largestGroup() {
    return semi && residual == Residual.NONE ? 0 : largestGroup;
  }

  /** How many rows of a side have a key that the other lacks. */
  long unmatched(Side side) {
    if ((side == Side.LEFT) != mirrored) {
      return probesUnmatched;
    }
    byte[] probed = new byte[buildIds.length + 1];
    for (int[] own : ids) {
      for (int id : own) {
        probed[id + 1] = 1;
      }
    }
    long count = buildIds.length;
    for (int id : buildIds) {
      count -= probed[id + 1];
    }
    return count;
  }

  /** No joined row takes more bytes. */
  long widestRow() {
    return widestRow(buildParts) + widestRow(probes);
  }

  private static long widestRow(List<Batch> parts) {
    return parts.stream().mapToLong(Batch::widestRow).max().orElseThrow();
  }

  boolean hasNext() {
    while (part < ids.length && pairsLeft[part] == 0) {
      part++;
      row = 0;
    }
    return part < ids.length || (matched != null && row < matched.length);
  }

  /** At most so many pairs, and perhaps none. {@code passing} tests joined rows. */
  Pairs next(int most, BiFunction<Residual, Batch, IntPredicate> passing) {
    if (part == ids.length) {
      return unmatchedBuildRows(Objects.requireNonNull(matched), most);
    }
    Pairs pairs = starts.length == 0 ? pairEachOnce(most) : pairWithGroups(most);
    if (residual != Residual.NONE) {
      pairs = applyResidual(pairs, passing);
    }
    for (int i = 0; matched != null && i < pairs.right.size; i++) {
      int partner = pairs.right.numbers()[i];
      if (partner != NULL) {
        matched[partner] = true;
      }
    }
    return mirrored ? new Pairs(/* left= */ pairs.right, /* right= */ pairs.left) : pairs;
  }

  private static Batch keysOf(Batch rows, List<SortKey> keys) {
    return rows.project(keys.stream().mapToInt(SortKey::column).toArray());
  }

  /** A null matches nothing. */
  private static int[] find(KeyTable table, Batch keys) {
    int[] found = table.find(keys);
    for (int column = 0; column < keys.width(); column++) {
      Vector values = keys.column(column);
      boolean mayHoldNulls = !(values instanceof NumberVector numbers) || numbers.mayHoldNulls();
      for (int i = 0; mayHoldNulls && i < found.length; i++) {
        found[i] = values.isNull(i) ? KeyTable.ABSENT : found[i];
      }
    }
    return found;
  }

  private void groupByKey(int numKeys) {
    starts = new int[numKeys + 2];
    for (int id : buildIds) {
      starts[id + 2]++;
    }
    for (int id = 2; id < starts.length; id++) {
      starts[id] += starts[id - 1];
    }
    rowsByKey = new int[buildIds.length];
    for (int i = 0; i < buildIds.length; i++) {
      rowsByKey[starts[buildIds[i] + 1]++] = i;
    }
  }

  private long countPairs(int[] own) {
    long absent = 0;
    for (int id : own) {
      absent += id >>> 31;
    }
    probesUnmatched += absent;
    long pairs = own.length - absent;
    largestGroup = Math.max(largestGroup, Long.signum(pairs));
    for (int i = 0; starts.length > 0 && i < own.length; i++) {
      int group = own[i] < 0 ? 1 : starts[own[i] + 1] - starts[own[i]];
      pairs += group - 1;
      largestGroup = Math.max(largestGroup, own[i] < 0 ? 0 : group);
    }
    return pairs + (padsProbe ? absent : 0);
  }

  /** Here and below, the pairs' left side is the probe side. */
  private Pairs pairEachOnce(int most) {
    int[] own = ids[part];
    int count = (int) Math.min(most, pairsLeft[part]);
    int from = row;
    int[] probeRows = pairsLeft[part] == own.length - from ? null : new int[count];
    int[] partners =
        probeRows != null
            ? new int[count]
            : count == own.length ? own : Arrays.copyOfRange(own, from, from + count);
    int next = probeRows == null ? from + count : from;
    for (int found = 0; probeRows != null && found < count; next++) {
      probeRows[found] = next;
      partners[found] = own[next];
      found += ~own[next] >>> 31;
    }
    row = next;
    pairsLeft[part] -= count;
    return new Pairs(
        new Picked(probes.get(part), probeRows, from, count, false), partners(partners));
  }

  private Pairs pairWithGroups(int most) {
    int[] own = ids[part];
    int[] probeRows = new int[(int) Math.min(most, pairsLeft[part])];
    int[] partners = new int[probeRows.length];
    for (int count = 0; count < partners.length; ) {
      int id = own[row];
      if (id == KeyTable.ABSENT) {
        probeRows[count] = row++;
        partners[count] = NULL;
        count += padsProbe ? 1 : 0;
        continue;
      }
      int at = starts[id] + partnersDone;
      for (; at < starts[id + 1] && count < partners.length; at++) {
        probeRows[count] = row;
        partners[count++] = rowsByKey[at];
      }
      partnersDone = at < starts[id + 1] ? at - starts[id] : 0;
      row += partnersDone == 0 ? 1 : 0;
    }
    pairsLeft[part] -= partners.length;
    return pairs(probeRows, partners);
  }

  /** A row whose last partner fails is padded in that pair's place, if none has passed. */
  private Pairs applyResidual(Pairs candidates, BiFunction<Residual, Batch, IntPredicate> passing) {
    int[] probeRows = candidates.left.numbers();
    int[] partners = candidates.right.numbers();
    int[] real = IntStream.range(0, partners.length).filter(i -> partners[i] != NULL).toArray();
    Batch probeSide = probes.get(part).pick(Arguments.pick(probeRows, real));
    Batch buildSide = build.pick(Arguments.pick(partners, real));
    IntPredicate passes =
        real.length == 0
            ? pair -> false
            : passing.apply(
                residual, mirrored ? buildSide.beside(probeSide) : probeSide.beside(buildSide));
    IntArrayList keptRows = new IntArrayList();
    IntArrayList keptPartners = new IntArrayList();
    for (int i = 0, tested = 0; i < partners.length; i++) {
      boolean kept = partners[i] != NULL && !(semi && rowMatched) && passes.test(tested);
      tested += partners[i] != NULL ? 1 : 0;
      rowMatched |= kept;
      boolean last = i + 1 < partners.length ? probeRows[i + 1] != probeRows[i] : partnersDone == 0;
      if (kept || (last && padsProbe && !rowMatched)) {
        keptRows.add(probeRows[i]);
        keptPartners.add(kept ? partners[i] : NULL);
      }
      rowMatched &= !last;
    }
    if (semi && rowMatched) {
      int id = ids[part][row++];
      pairsLeft[part] -= starts[id + 1] - starts[id] - partnersDone;
      partnersDone = 0;
      rowMatched = false;
    }
    return pairs(keptRows.toIntArray(), keptPartners.toIntArray());
  }

  private Pairs unmatchedBuildRows(boolean[] done, int most) {
    int from = row;
    row = (int) Math.min(done.length, (long) from + most);
    int[] rows = IntStream.range(from, row).filter(it -> !done[it]).toArray();
    int[] padding = new int[rows.length];
    Arrays.fill(padding, NULL);
    return new Pairs(new Picked(probes.get(0), padding, 0, rows.length, true), partners(rows));
  }

  private Pairs pairs(int[] probeRows, int[] partners) {
    return new Pairs(
        new Picked(probes.get(part), probeRows, 0, probeRows.length, false), partners(partners));
  }

  private Picked partners(int[] rows) {
    return new Picked(build, rows, 0, rows.length, padsProbe);
  }
}
