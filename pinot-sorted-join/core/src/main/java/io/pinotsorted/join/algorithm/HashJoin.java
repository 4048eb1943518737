package io.pinotsorted.join.algorithm;

import io.pinotsorted.core.group.Arguments;
import io.pinotsorted.core.hash.KeyTable;
import io.pinotsorted.core.memory.Workspace;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.Key;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.core.vector.DictionaryVector;
import io.pinotsorted.join.spec.HashSpec;
import io.pinotsorted.join.spec.JoinType;
import io.pinotsorted.join.spec.Residual;
import io.pinotsorted.join.spec.Side;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Joins some probe rows to a {@link JoinTable}. The constructor looks them up, on any thread;
 * {@link #next} then gives the pairs, a few at a time, in the sequence of the probe rows.
 */
final class HashJoin {
  private static final int NULL = DictionaryVector.NULL;

  /** In ranges' worth of pairs. */
  private static final int LARGE_FAN_OUT = 4;

  private final JoinTable table;
  private final Residual residual;
  private final boolean mirrored;

  /** Whether a probe row is done with at its first match. */
  private final boolean semi;

  private final boolean padsProbe;
  private final Batch build;
  private final List<Batch> probes;

  /** For each probe row, the id of its key. */
  private final int[][] ids;

  /** For each probe batch, how many pairs it has left, with those that are padded. */
  private final long[] pairsLeft;

  private final int[] starts;
  private final int[] rowsByKey;
  private final boolean endsWithBuildRows;
  private int largestGroup;
  private long probesUnmatched;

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
   * @param probes one or more. Only a lone one may be empty, and it has columns
   * @param last whether no further probe rows will come
   */
  HashJoin(JoinTable table, List<Batch> probes, boolean last) {
    HashSpec spec = table.spec;
    this.table = table;
    this.probes = probes;
    residual = table.residual;
    build = table.rows;
    starts = table.starts;
    rowsByKey = table.rowsByKey;
    mirrored = spec.build() == Side.LEFT;
    semi = spec.type() == JoinType.SEMI && !mirrored;
    padsProbe = spec.type().pads(spec.probe());
    endsWithBuildRows = last && spec.endsWithBuildRows();
    ids = new int[probes.size()][];
    pairsLeft = new long[ids.length];
    for (int i = 0; i < ids.length; i++) {
      ids[i] = table.find(probes.get(i));
      pairsLeft[i] = mirrored && table.needsOnlyKeys() ? 0 : countPairs(ids[i]);
    }
  }

  /** The whole join of rows that are all in memory. */
  static HashJoin of(HashSpec spec, List<Batch> left, List<Batch> right, Residual residual) {
    boolean mirrored = spec.build() == Side.LEFT;
    return new HashJoin(
        new JoinTable(spec, mirrored ? left : right, residual), mirrored ? right : left, true);
  }

  /** The joined rows, in batches that may be empty. {@code sequence} gives each its bound. */
  Iterator<Batch> rows(KeyOrder sequence, Workspace workspace) {
    long widestRow =
        table.widestRow() + probes.stream().mapToLong(Batch::widestRow).max().orElseThrow();
    // Enough for a range to come in one piece, with columns that G1 does not count as humongous.
    int most =
        (int)
            Math.max(
                1, Math.min(3L * workspace.rangeRows() / 2, workspace.batchBytes() / widestRow));
    return new Iterator<>() {
      @Override
      public boolean hasNext() {
        return HashJoin.this.hasNext();
      }

      @Override
      public Batch next() {
        Pairs pairs = HashJoin.this.next(most, Residual::over);
        Batch left = pairs.left().toBatch();
        Batch rows =
            table.spec.type() == JoinType.SEMI ? left : left.beside(pairs.right().toBatch());
        return rows.withBound(sequence.reachedBy(rows));
      }
    };
  }

  /**
   * Whether its pairs are too many for a reader to hold until a range's bound. The probe rows
   * should then be sorted, so that each batch of pairs has a bound of its own.
   */
  boolean fansOut(Workspace workspace) {
    return LongStream.of(pairsLeft).sum() > (long) LARGE_FAN_OUT * workspace.rangeRows();
  }

  /** The most build rows that one probe row must be paired with. */
  int largestGroup() {
    return table.needsOnlyKeys() ? 0 : largestGroup;
  }

  /** How many rows of a side have a key that the other lacks. */
  long unmatched(Side side) {
    if ((side == Side.LEFT) != mirrored) {
      return probesUnmatched;
    }
    int[] buildIds = table.ids;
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

  boolean hasNext() {
    while (part < ids.length && pairsLeft[part] == 0) {
      part++;
      row = 0;
    }
    return part < ids.length || (endsWithBuildRows && row < build.size());
  }

  /** At most so many pairs, and perhaps none. {@code passing} tests joined rows. */
  Pairs next(int most, BiFunction<Residual, Batch, IntPredicate> passing) {
    Pairs pairs = part == ids.length ? buildRowsAlone(most) : probeRowsPaired(most, passing);
    return mirrored ? new Pairs(/* left= */ pairs.right, /* right= */ pairs.left) : pairs;
  }

  /** Here and below, the pairs' left side is the probe side. */
  private Pairs probeRowsPaired(int most, BiFunction<Residual, Batch, IntPredicate> passing) {
    Pairs pairs = starts.length == 0 ? pairEachOnce(most) : pairWithGroups(most);
    if (residual == Residual.NONE) {
      return pairs;
    }
    pairs = applyResidual(pairs, passing);
    table.onPassed(pairs.right.numbers());
    return mirrored && table.spec.type() == JoinType.SEMI ? pairs(new int[0], new int[0]) : pairs;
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

  /** Those that a semi join has matched, or that an outer join has not. */
  private Pairs buildRowsAlone(int most) {
    boolean wanted = table.spec.type() == JoinType.SEMI;
    int from = row;
    row = (int) Math.min(build.size(), (long) from + most);
    int[] rows = IntStream.range(from, row).filter(it -> table.hasMatched(it) == wanted).toArray();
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
