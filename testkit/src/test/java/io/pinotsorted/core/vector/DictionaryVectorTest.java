package io.pinotsorted.core.vector;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import io.pinotsorted.core.codec.Wire;
import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.BatchRows;
import io.pinotsorted.testkit.Seeds;
import io.pinotsorted.testkit.stream.RandomRows;
import io.pinotsorted.testkit.stream.Rows;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.commons.collections4.ListUtils;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.testng.annotations.Test;

/** Slices, picks and joins of batches, which copy nothing, against lists of rows. */
public class DictionaryVectorTest {
  private record Sample(Batch batch, List<Object[]> rows) {}

  @Test
  public void anyChainOfViewsHasTheRowsThatCopiesWould() {
    Seeds.forEach(
        1000,
        random -> {
          RandomRows source = RandomRows.upTo(3, random);
          ColumnDataType[] types = source.types();
          List<Sample> samples = new ArrayList<>();
          for (int i = 0; i < 2; i++) {
            List<Object[]> rows = source.next(Seeds.oneOf(random, 1, 5, 80));
            samples.add(new Sample(BatchRows.toBatch(rows, types), rows));
          }
          for (int step = 0; step < 12; step++) {
            samples.add(derived(samples, random));
            if (random.nextInt(3) == 0) {
              check(Seeds.pick(random, samples), types, random);
            }
          }
          samples.forEach(sample -> check(sample, types, random));
        });
  }

  @Test
  public void soHasOneOverVectorsThatStoreNoValues() {
    ColumnDataType[] types = {ColumnDataType.INT, ColumnDataType.LONG, ColumnDataType.LONG};
    Seeds.forEach(
        300,
        random -> {
          int first = random.nextInt(100);
          int size = Seeds.oneOf(random, 1, 7, 1100);
          Vector ones = DictionaryVector.ones(size);
          Batch batch =
              new Batch(new Vector[] {DictionaryVector.counting(first, size), ones, ones}, size);
          int from = random.nextInt(size);
          assertEquals(
              batch.ints(0, from, size, new int[size - from]),
              IntStream.range(first + from, first + size).toArray());
          List<Object[]> rows =
              IntStream.range(first, first + size).mapToObj(i -> Rows.row(i, 1L, 1L)).toList();
          List<Sample> samples = new ArrayList<>(List.of(new Sample(batch, rows)));
          for (int step = 0; step < 6; step++) {
            samples.add(derived(samples, random));
          }
          for (Sample sample : samples) {
            assertTrue(
                !sample.batch.isOnes(1) || sample.rows.stream().allMatch(row -> row[1] != null));
            check(sample, types, random);
          }
        });
  }

  @Test
  public void aSliceThatHasBeenMeasuredKeepsOnlyItsOwnRows() {
    List<Object[]> rows = IntStream.range(0, 10_000).mapToObj(i -> Rows.row(i, "v" + i)).toList();
    Batch whole =
        BatchRows.toBatch(rows, new ColumnDataType[] {ColumnDataType.INT, ColumnDataType.STRING});

    for (Batch part : List.of(whole.slice(40, 50), whole.pick(new int[] {9, 9000, 9}))) {
      assertTrue(part.bytes() < whole.bytes() / 100, part.bytes() + " bytes");
      assertEquals(part.column(0).capacity(), part.size());
      assertTrue(part.column(1) instanceof ObjectVector);
    }
  }

  @Test
  public void aSmallDictionarySurvivesPicksJoinsAndTheWire() {
    ColumnDataType[] types = {ColumnDataType.STRING};
    Batch entries = BatchRows.toBatch(List.of(Rows.row("a"), Rows.row("b")), types);
    Batch part = entries.pick(IntStream.range(0, 600).map(i -> i % 2).toArray());

    Batch both = Batch.concat(List.of(part, part.slice(1, 500).where(row -> row % 3 > 0)));

    for (Batch batch : List.of(both, Wire.decodeBatch(Wire.encode(both), types))) {
      assertEquals(((DictionaryVector) batch.column(0)).entries().capacity(), 2);
    }
  }

  private static Sample derived(List<Sample> samples, Random random) {
    Sample from = Seeds.pick(random, samples);
    int size = from.rows.size();
    int choice = random.nextInt(4);
    if (choice == 0) {
      int start = random.nextInt(size);
      int end = random.nextInt(start, size) + 1;
      return new Sample(from.batch.slice(start, end), from.rows.subList(start, end));
    }
    if (choice == 1) {
      Sample other = Seeds.pick(random, samples);
      List<Batch> parts = List.of(from.batch, other.batch);
      return new Sample(
          random.nextBoolean() ? Batch.concat(parts) : Batch.chain(parts),
          ListUtils.union(from.rows, other.rows));
    }
    boolean pads = choice == 2;
    int[] picked = random.ints(Seeds.oneOf(random, 1, 6, 200), pads ? -1 : 0, size).toArray();
    return new Sample(
        pads ? from.batch.pickOrPad(picked) : from.batch.pick(picked),
        IntStream.of(picked)
            .mapToObj(row -> row < 0 ? new Object[from.batch.width()] : from.rows.get(row))
            .toList());
  }

  private static void check(Sample sample, ColumnDataType[] types, Random random) {
    Batch batch = sample.batch;
    assertEquals(
        batch.nullFlags(0),
        sample.rows.stream().mapToLong(row -> row[0] == null ? 1 : 0).toArray());
    Batch read = random.nextBoolean() ? batch : Wire.decodeBatch(Wire.encode(batch), types);
    assertEquals(
        new BatchRows(read).stream().map(Arrays::asList).toList(),
        sample.rows.stream().map(Arrays::asList).toList());

    SortKey key = new SortKey(0, types[0].toDataType(), random.nextBoolean(), random.nextBoolean());
    long[] prefixes = batch.prefixes(key);
    int[] hashes = new int[batch.size()];
    batch.column(0).addHashCodes(hashes);
    for (int row = 0; row < batch.size(); row++) {
      Object value = sample.rows.get(row)[0];
      assertEquals(prefixes[row], key.prefix(value));
      assertEquals(hashes[row], Objects.hashCode(value));
      assertEquals(batch.column(0).isNull(row), value == null);
    }
  }
}
