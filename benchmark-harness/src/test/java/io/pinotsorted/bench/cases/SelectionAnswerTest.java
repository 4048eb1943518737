package io.pinotsorted.bench.cases;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertNotEquals;
import static org.testng.Assert.assertTrue;

import io.pinotsorted.bench.data.Events;
import io.pinotsorted.bench.data.Layout;
import io.pinotsorted.bench.engine.Contestant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

public class SelectionAnswerTest {
  private static final Events TABLE =
      new Events(Layout.INTERLEAVED, 4, 100, Events.Shape.PLAIN, 5, 100);
  private static final int LIMIT = 50;
  private static final List<Object[]> SORTED =
      IntStream.range(0, TABLE.segments())
          .boxed()
          .flatMap(segment -> TABLE.rows(segment).stream())
          .sorted(Comparator.comparing(row -> (Long) row[0]))
          .toList();

  @Test
  public void acceptsAnyOfTheRowsThatTieAtTheLimit() {
    assertEquals(SORTED.get(LIMIT)[0], SORTED.get(LIMIT - 1)[0], "the limit must cut a tie");
    assertEquals(fault(Contestant.ON, LIMIT, rows -> {}), Optional.empty());
    assertEquals(
        fault(Contestant.ON, LIMIT, rows -> rows.set(LIMIT - 1, SORTED.get(LIMIT))),
        Optional.empty());
  }

  @DataProvider
  public Object[][] damage() {
    return new Object[][] {
      damage("is out of order", rows -> Collections.swap(rows, 0, LIMIT - 1)),
      damage("49 rows, not 50", rows -> rows.remove(LIMIT - 1)),
      damage("51 rows, not 50", rows -> rows.add(SORTED.get(LIMIT))),
      damage("the rows differ", rows -> rows.get(0)[2] = "someone else"),
      damage("the rows differ", rows -> rows.get(0)[3] = null),
      damage("the rows differ", rows -> rows.set(1, rows.get(0))),
      damage("is not in the answer", rows -> rows.set(LIMIT - 1, rows.get(LIMIT - 2))),
      damage("is not in the answer", rows -> rows.set(LIMIT - 1, SORTED.get(SORTED.size() - 1)))
    };
  }

  @Test(dataProvider = "damage")
  public void catchesAWrongAnswer(String expected, Consumer<List<Object[]>> damage) {
    String fault = fault(Contestant.ON, LIMIT, damage).orElse("accepted");
    assertTrue(fault.endsWith(expected), fault);
  }

  @Test
  public void theFloorMayComeInAnyOrderButNotWithOtherRows() {
    int all = SORTED.size();
    assertEquals(fault(Contestant.FLOOR, all, Collections::reverse), Optional.empty());
    assertNotEquals(fault(Contestant.FLOOR, all, rows -> rows.get(7)[1] = -1), Optional.empty());
    assertNotEquals(fault(Contestant.FLOOR, LIMIT, rows -> rows.remove(0)), Optional.empty());
  }

  private static Object[] damage(String fault, Consumer<List<Object[]>> change) {
    return new Object[] {fault, change};
  }

  private static Optional<String> fault(
      Contestant contestant, int limit, Consumer<List<Object[]>> change) {
    List<Object[]> rows = new ArrayList<>();
    SORTED.subList(0, limit).forEach(row -> rows.add(row.clone()));
    change.accept(rows);
    AnswerCheck check =
        new SelectionAnswer(new EventFacts(TABLE, false), Order.ASC, Events.VAL_RANGE, limit)
            .checkFor(contestant);
    check.accept(rows.subList(0, 7));
    check.accept(rows.subList(7, rows.size()));
    return check.fault();
  }
}
