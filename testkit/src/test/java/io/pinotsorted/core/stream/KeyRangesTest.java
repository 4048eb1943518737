package io.pinotsorted.core.stream;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertTrue;

import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.core.protocol.SeekOptions;
import io.pinotsorted.testkit.Seeds;
import io.pinotsorted.testkit.stream.RandomColumn;
import io.pinotsorted.testkit.stream.Rows;
import java.util.List;
import java.util.Random;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.testng.annotations.Test;

/** Each operation on ranges, against asking of every value whether it is wanted. */
public class KeyRangesTest {
  private record Sample(SortKey key, List<Object[]> rows, KeyRanges a, KeyRanges b) {
    static Sample of(Random random) {
      RandomColumn column = RandomColumn.any(random);
      SortKey key = new SortKey(0, column.type(), random.nextBoolean(), random.nextBoolean());
      List<Object[]> rows =
          Rows.sorted(
              Stream.generate(() -> Rows.row(column.next(random)))
                  .limit(1 + random.nextInt(80))
                  .toList(),
              List.of(key));
      return new Sample(
          key, rows, Rows.randomRanges(key, rows, random), Rows.randomRanges(key, rows, random));
    }

    void assertWants(KeyRanges ranges, Predicate<Object> expected) {
      rows.forEach(
          row ->
              assertEquals(Rows.isWanted(ranges, row[0]), expected.test(row[0]), "of " + row[0]));
    }
  }

  @Test
  public void andAndOrWantWhatBothOrEitherDo() {
    Seeds.forEach(
        1000,
        random -> {
          Sample s = Sample.of(random);
          s.assertWants(
              s.a.and(s.b), value -> Rows.isWanted(s.a, value) && Rows.isWanted(s.b, value));
          s.assertWants(
              s.a.or(s.b), value -> Rows.isWanted(s.a, value) || Rows.isWanted(s.b, value));
        });
  }

  @Test
  public void keepGivesExactlyTheWantedRowsAndShowsProgress() {
    Seeds.forEach(
        1000,
        random -> {
          Sample s = Sample.of(random);
          KeyOrder order = new KeyOrder(List.of(s.key));
          Batch batch =
              BatchRows.toBatch(
                  s.rows, Rows.schema(List.of(s.key.storedType())).getColumnDataTypes());
          Batch kept = s.a.keep(batch, order);
          Rows.assertSameRows(
              new BatchRows(kept),
              s.rows.stream().filter(row -> Rows.isWanted(s.a, row[0])).toList());
          assertEquals(order.compare(order.reachedBy(kept), order.reachedBy(batch)), 0);
        });
  }

  @Test
  public void aSpanOverlapsIfItHasAWantedValue() {
    Seeds.forEach(
        1000,
        random -> {
          Sample s = Sample.of(random);
          int first = random.nextInt(s.rows.size());
          int last = random.nextInt(first, s.rows.size());
          // Every end of a range is some row's value, so the rows between stand for all values.
          assertEquals(
              s.a.overlaps(s.rows.get(first)[0], s.rows.get(last)[0]),
              s.rows.subList(first, last + 1).stream().anyMatch(row -> Rows.isWanted(s.a, row[0])));
        });
  }

  @Test
  public void rangesCrossTheWireWhole() {
    Seeds.forEach(
        300,
        random -> {
          Sample s = Sample.of(random);
          KeyRanges arrived = SeekOptions.decode(SeekOptions.encode(s.a));
          s.assertWants(arrived, value -> Rows.isWanted(s.a, value));
          assertTrue(arrived.suits(new KeyOrder(List.of(s.key))));
        });
  }

  @Test
  public void rangesOfAnotherDirectionOrKindDoNotSuit() {
    KeyRanges ranges = KeyRanges.from(Rows.BY_FIRST_INT, Key.of(3));
    assertTrue(ranges.suits(new KeyOrder(List.of(new SortKey(2, DataType.LONG, true, true)))));
    assertFalse(ranges.suits(new KeyOrder(List.of(new SortKey(0, DataType.INT, false, true)))));
    assertFalse(ranges.suits(new KeyOrder(List.of(new SortKey(0, DataType.DOUBLE, true, true)))));
    assertFalse(ranges.suits(KeyOrder.NONE));
  }
}
