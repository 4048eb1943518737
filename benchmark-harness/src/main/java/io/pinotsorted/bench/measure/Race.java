package io.pinotsorted.bench.measure;

import com.sun.management.HotSpotDiagnosticMXBean;
import io.pinotsorted.bench.cases.AnswerCheck;
import io.pinotsorted.bench.cases.BenchCase;
import io.pinotsorted.bench.engine.BrokerQuery;
import io.pinotsorted.bench.engine.Contestant;
import io.pinotsorted.bench.engine.Engines;
import io.pinotsorted.bench.engine.Query;
import io.pinotsorted.bench.report.Outcome;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Function;
import java.util.function.Supplier;

/** Runs one case: each contestant is checked and warmed, and then they take turns. */
public final class Race {
  /** A step this long may leave old garbage, which the next contestant should not pay for. */
  private static final double COLLECT_AFTER_MILLIS = 2500;

  private final Map<Contestant, Lane> lanes = new EnumMap<>(Contestant.class);
  private final Map<Contestant, Outcome> outcomes = new EnumMap<>(Contestant.class);

  static {
    // A heap that shrank after each collection would be paged in again during a timed run.
    ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class)
        .setVMOption("MaxHeapFreeRatio", "100");
  }

  private Race() {}

  public static Map<Contestant, Outcome> run(
      BenchCase benchCase, Set<Contestant> contestants, Engines engines, Pace pace)
      throws Exception {
    engines.use(benchCase.datasets());
    List<Query> prepared = new ArrayList<>();
    ExecutorService clientThreads = Executors.newFixedThreadPool(benchCase.clients());
    try {
      Race race = new Race();
      Function<Contestant, AnswerCheck> answer = benchCase.answer(engines);
      for (Contestant contestant : contestants) {
        List<Query> clients = new ArrayList<>();
        for (int i = 0; i < benchCase.clients(); i++) {
          clients.add(benchCase.prepare(contestant, engines));
          prepared.add(clients.get(i));
        }
        Supplier<AnswerCheck> checks = () -> answer.apply(contestant);
        if (clients.get(0) instanceof BrokerQuery query) {
          BrokerLane lane =
              new BrokerLane(query, contestant.usesPlugin() && benchCase.mustMerge(), checks)
                  .withClients(clients.size(), clientThreads);
          race.lanes.put(contestant, pace.turnMillis() == 0 ? lane.withoutCpu() : lane);
        } else {
          race.lanes.put(contestant, new LocalLane(clients, clientThreads, checks));
        }
      }
      return race.run(pace);
    } finally {
      clientThreads.shutdownNow();
      prepared.forEach(Query::close);
    }
  }

  private Map<Contestant, Outcome> run(Pace pace) throws InterruptedException {
    List<Contestant> order = new ArrayList<>(lanes.keySet());
    for (Contestant contestant : order) {
      step(contestant, Lane::check);
    }
    for (Contestant contestant : order) {
      step(contestant, lane -> lane.warmUp(pace));
    }
    for (int round = 0; round < pace.rounds(); round++) {
      for (Contestant contestant : order) {
        step(contestant, lane -> lane.takeTurn(pace));
      }
      if (pace.reversing()) {
        // So that no contestant always follows the same other one.
        Collections.reverse(order);
      }
    }
    lanes.forEach((contestant, lane) -> outcomes.put(contestant, lane.outcome()));
    return outcomes;
  }

  private interface Step {
    void take(Lane lane) throws Exception;
  }

  /** A contestant that fails leaves the race, and the others go on. */
  private void step(Contestant contestant, Step step) throws InterruptedException {
    Lane lane = lanes.get(contestant);
    if (lane == null) {
      return;
    }
    long start = System.nanoTime();
    try {
      step.take(lane);
    } catch (InterruptedException e) {
      throw e;
    } catch (Exception | OutOfMemoryError e) {
      lanes.remove(contestant);
      outcomes.put(
          contestant, new Outcome(null, e.toString().lines().findFirst().orElseThrow(), null));
    }
    if (lane instanceof LocalLane && Lane.millisSince(start) > COLLECT_AFTER_MILLIS) {
      System.gc();
    }
  }
}
