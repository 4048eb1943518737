package io.pinotsorted.core.exchange;

import static io.pinotsorted.testkit.Seeds.oneOf;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertSame;

import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.BatchRows;
import io.pinotsorted.core.vector.DictionaryVector;
import io.pinotsorted.testkit.Seeds;
import io.pinotsorted.testkit.stream.RandomRows;
import io.pinotsorted.testkit.stream.Rows;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.testng.annotations.Test;

public class PartitionerTest {
  @Test
  public void eachLaneGetsTheRowsThatHashToItInTheirSequence() {
    Seeds.forEach(
        500,
        random -> {
          RandomRows source = RandomRows.upTo(3, random);
          ColumnDataType[] types = source.types();
          int[] withTwins = random.ints(4, 0, types.length).toArray();
          int lanes = oneOf(random, 1, 2, 2, 3, 16);
          Partitioner partitioner =
              new Partitioner(Routing.byHash(lanes, batch -> Routing.hashCodes(batch, List.of(0))));
          for (int round = 0; round < 3; round++) {
            List<List<Object>> given = new ArrayList<>();
            for (int left = random.nextInt(4); left > 0; left--) {
              List<Object[]> rows = source.next(oneOf(random, 1, 3, 90));
              int from = random.nextInt(rows.size());
              partitioner.add(
                  BatchRows.toBatch(rows, types).project(withTwins).slice(from, rows.size()));
              for (Object[] row : rows.subList(from, rows.size())) {
                given.add(Arrays.stream(withTwins).mapToObj(column -> row[column]).toList());
              }
            }
            Batch[] dealt = partitioner.deal();
            for (int lane = 0; lane < lanes; lane++) {
              int own = lane;
              assertEquals(
                  new BatchRows(dealt[lane]).stream().map(Arrays::asList).toList(),
                  given.stream()
                      .filter(
                          row -> (Objects.hashCode(row.get(0)) & Integer.MAX_VALUE) % lanes == own)
                      .toList());
            }
          }
        });
  }

  @Test
  public void textsOfOneDictionaryKeepItInEveryLane() {
    ColumnDataType[] types = {ColumnDataType.INT, ColumnDataType.STRING};
    Batch entries = BatchRows.toBatch(List.of(Rows.row(0, "even"), Rows.row(1, "odd")), types);
    Partitioner partitioner =
        new Partitioner(Routing.byHash(2, batch -> Routing.hashCodes(batch, List.of(0))));
    partitioner.add(entries.pick(new int[] {0, 1, 1, 0}));
    partitioner.add(entries.pickOrPad(new int[] {1, DictionaryVector.NULL, 0}));

    Batch[] dealt = partitioner.deal();

    assertEquals(texts(dealt[0]), Arrays.asList("even", "even", null, "even"));
    assertEquals(texts(dealt[0].pick(new int[] {2})), Arrays.asList((Object) null));
    assertEquals(texts(dealt[1]), List.of("odd", "odd", "odd"));
    assertSame(((DictionaryVector) dealt[1].column(1)).entries(), entries.column(1));
  }

  private static List<Object> texts(Batch batch) {
    return new BatchRows(batch).stream().map(row -> row[1]).toList();
  }
}
