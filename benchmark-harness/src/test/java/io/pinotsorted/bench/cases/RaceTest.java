package io.pinotsorted.bench.cases;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertNull;
import static org.testng.Assert.assertTrue;

import io.pinotsorted.bench.data.DataCache;
import io.pinotsorted.bench.data.Dataset;
import io.pinotsorted.bench.engine.Contestant;
import io.pinotsorted.bench.engine.Engines;
import io.pinotsorted.bench.engine.Query;
import io.pinotsorted.bench.measure.Pace;
import io.pinotsorted.bench.measure.Race;
import io.pinotsorted.bench.report.Outcome;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.testng.annotations.Test;

public class RaceTest {
  private static final Object[] RIGHT = {1L};

  /** Stock is right, ON gives another row, and AUTO throws. */
  private record Scripted(List<Contestant> calls) implements BenchCase {
    @Override
    public String name() {
      return "scripted/1";
    }

    @Override
    public List<Dataset> datasets() {
      return List.of();
    }

    @Override
    public Set<Contestant> contestants() {
      return EnumSet.range(Contestant.STOCK, Contestant.AUTO);
    }

    @Override
    public String sql(Contestant contestant) {
      return "";
    }

    @Override
    public Query prepare(Contestant contestant, Engines engines) {
      return sink -> {
        calls.add(contestant);
        if (contestant == Contestant.AUTO) {
          throw new IOException("broken");
        }
        sink.accept(
            Collections.singletonList(contestant == Contestant.STOCK ? RIGHT : new Object[] {2L}));
      };
    }

    @Override
    public Function<Contestant, AnswerCheck> answer(Engines engines) {
      return contestant -> UnorderedCheck.exactly(1, RowHash.of(RIGHT));
    }
  }

  @Test
  public void contestantsAlternateAndTheirFaultsAreKeptApart() throws Exception {
    Scripted scripted = new Scripted(new ArrayList<>());
    Map<Contestant, Outcome> outcomes = race(scripted, true);
    assertEquals(scripted.calls().toString(), "[STOCK, ON, AUTO, STOCK, ON, ON, STOCK, STOCK, ON]");
    assertNull(outcomes.get(Contestant.STOCK).fault());
    assertEquals(outcomes.get(Contestant.STOCK).figures().runs(), 3);
    assertEquals(outcomes.get(Contestant.ON).fault(), "the rows differ");
    assertNull(outcomes.get(Contestant.AUTO).figures());
    assertTrue(outcomes.get(Contestant.AUTO).fault().contains("broken"));
  }

  @Test
  public void aPaceMayKeepOneOrder() throws Exception {
    Scripted scripted = new Scripted(new ArrayList<>());
    race(scripted, false);
    assertEquals(scripted.calls().toString(), "[STOCK, ON, AUTO, STOCK, ON, STOCK, ON, STOCK, ON]");
  }

  private static Map<Contestant, Outcome> race(Scripted scripted, boolean reversing)
      throws Exception {
    try (Engines engines = new Engines(new DataCache(Path.of("unused"), message -> {}))) {
      return Race.run(scripted, scripted.contestants(), engines, new Pace(3, 0, 600, 0, reversing));
    }
  }
}
