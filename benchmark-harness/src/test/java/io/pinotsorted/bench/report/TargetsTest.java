package io.pinotsorted.bench.report;

import static io.pinotsorted.bench.engine.Contestant.AUTO;
import static io.pinotsorted.bench.engine.Contestant.BASELINE;
import static io.pinotsorted.bench.engine.Contestant.FLOOR;
import static io.pinotsorted.bench.engine.Contestant.ON;
import static io.pinotsorted.bench.engine.Contestant.STOCK;
import static io.pinotsorted.bench.report.Verdict.Status.MET;
import static io.pinotsorted.bench.report.Verdict.Status.MISSED;
import static io.pinotsorted.bench.report.Verdict.Status.NOT_RUN;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import io.pinotsorted.bench.cases.CostCases;
import io.pinotsorted.bench.engine.Contestant;
import io.pinotsorted.core.config.Costs;
import java.lang.reflect.Field;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.testng.annotations.Test;

public class TargetsTest {
  private static final String ALL = "layout/interleaved-asc/all";

  @Test
  public void ratiosAreJudgedInTheRightDirection() {
    String floor = ALL + ": within 3x";
    assertEquals(status(floor, result(ALL, Map.of(ON, took(29), FLOOR, took(10)))), MET);
    assertEquals(status(floor, result(ALL, Map.of(ON, took(31), FLOOR, took(10)))), MISSED);
    assertEquals(status(floor, result(ALL, Map.of(ON, took(29)))), NOT_RUN);
    String stock = ALL + ": 10x faster";
    assertEquals(status(stock, result(ALL, Map.of(ON, took(9), STOCK, took(100)))), MET);
    assertEquals(status(stock, result(ALL, Map.of(ON, took(11), STOCK, took(100)))), MISSED);
  }

  @Test
  public void aFastWrongAnswerMeetsNothing() {
    Outcome wrong = new Outcome(took(1).figures(), "the rows differ", null);
    CaseResult result = result(ALL, Map.of(ON, wrong, AUTO, wrong, STOCK, took(100)));
    assertEquals(status(ALL + ": 10x faster", result), MISSED);
    assertEquals(status("Any case", result), MISSED);
  }

  @Test
  public void autoGetsTheLargerOfItsTwoAllowances() {
    assertEquals(auto(1, 1.4), MET);
    assertEquals(auto(1, 1.6), MISSED);
    assertEquals(auto(100, 109), MET);
    assertEquals(auto(100, 111), MISSED);
  }

  @Test
  public void everySelectionMustKeepUpWithTheBaseline() {
    CaseResult faster = result("a/10", Map.of(ON, took(50), BASELINE, took(100)));
    CaseResult close = result("b/10", Map.of(ON, took(109), BASELINE, took(100)));
    CaseResult tiny = result("c/10", Map.of(ON, took(0.03), BASELINE, took(0.02)));
    CaseResult slower = result("d/10", Map.of(ON, took(111), BASELINE, took(100)));
    CaseResult alone = result("join/equi/10", Map.of(ON, took(1)));
    Verdict met = verdict(false, "No selection", faster, close, alone);
    assertEquals(met, Verdict.of(met.target(), true, "2 of 2 cases; worst b/10 (1.09x)"));
    assertEquals(
        verdict(false, "No selection", faster, tiny, slower),
        Verdict.of(
            met.target(), false, "1 of 3 cases; worst c/10 (1.5x); not c/10 (1.5x), d/10 (1.11x)"));
    Outcome failed = new Outcome(null, "broken", null);
    assertEquals(
        status("No selection", result("a/10", Map.of(ON, took(1), BASELINE, failed))), MISSED);
  }

  @Test
  public void aClusterCaseBringsItsOwnTarget() {
    Map<Contestant, Outcome> outcomes = Map.of(STOCK, took(100), ON, took(40));
    for (int target : new int[] {2, 3}) {
      CaseResult asof = new CaseResult("asof/30", "run", "", 20, outcomes, target, List.of());
      assertEquals(
          verdict(true, "asof/30", asof),
          Verdict.of("asof/30: " + target + "x faster than stock", target == 2, "2.5x"));
    }
  }

  @Test
  public void theMeanOfTpchIsGeometricAndOverJoinsThatPinotFinishes() {
    Outcome timedOut = new Outcome(null, "timed out", null);
    Verdict mean =
        verdict(
            true,
            "TPC-H",
            result("tpch-1/30", Map.of(STOCK, took(1), ON, took(100))),
            result("tpch-2/30", Map.of(STOCK, took(10), ON, took(10))),
            result("tpch-3/30", Map.of(STOCK, took(80), ON, took(10))),
            result("tpch-19/30", Map.of(STOCK, timedOut, ON, took(1))));
    assertEquals(
        mean, Verdict.of(mean.target(), false, "2.83x over 2 queries; stock fails tpch-19/30"));
  }

  @Test
  public void aCostIsTheDifferenceOfTwoCasesForEachUnit() {
    CaseResult base = result("cost-sort-base/1000000", Map.of(ON, took(100)));
    Verdict close =
        verdict(
            true,
            "Costs.SORT",
            base,
            result("cost-sort/1000000", Map.of(ON, took(100 + Costs.SORT))));
    assertEquals(close, Verdict.of(close.target(), true, Units.number(Costs.SORT) + " ns"));
    for (double times : new double[] {0.3, 3.1}) {
      CaseResult far = result("cost-sort/1000000", Map.of(ON, took(100 + times * Costs.SORT)));
      assertEquals(verdict(true, "Costs.SORT", base, far).status(), MISSED);
    }
  }

  @Test
  public void everyCostHasAProbe() throws IllegalAccessException {
    Map<String, Double> constants = new HashMap<>();
    for (Field field : Costs.class.getFields()) {
      constants.put(field.getName(), field.getDouble(null));
    }
    assertEquals(
        CostCases.probes().stream()
            .collect(Collectors.toMap(CostCases.Probe::constant, CostCases.Probe::assumed)),
        constants);
  }

  @Test
  public void aHeapProbeOnlyDecidesWhatItShows() {
    assertEquals(heap(32, 48), MET);
    assertEquals(heap(48, 64), MISSED);
    assertEquals(heap(null, 96), NOT_RUN);
    assertEquals(heap(32, null), NOT_RUN);
  }

  @Test
  public void growthIsAllowedTheLogOfTheOverlapAndNeedsOneRun() {
    assertEquals(growth("first", 199), MET);
    assertEquals(growth("first", 201), MISSED);
    assertEquals(growth("second", 199), NOT_RUN);
  }

  @Test
  public void defaultsAreComparedWithTheBestOfTheirSweep() {
    String blocks =
        Defaults.blockSize(
            List.of(
                result("block-size/10/all", Map.of(ON, took(90))),
                result("block-size/1000/all", Map.of(ON, took(20))),
                result("block-size/10000/all", Map.of(ON, took(30)))));
    assertTrue(blocks.contains("1.5x as long as the fastest, `block-size/1000/all`"), blocks);
    String ratio =
        Defaults.sortedRatio(
            List.of(
                result("sorted/0%/all", Map.of(STOCK, took(40), ON, took(10), AUTO, took(40))),
                result("sorted/80%/10", Map.of(STOCK, took(1), ON, took(2), AUTO, took(2)))));
    assertTrue(ratio.contains("`sorted/0%/all`, where it takes 4x"), ratio);
  }

  private static Verdict.Status growth(String run, double millis) {
    return status(
        "Ten times the segments",
        new CaseResult(
            "scale/tenth-of-segments/all",
            "first",
            "",
            10,
            Map.of(ON, took(10, 500)),
            0,
            List.of()),
        new CaseResult(
            "scale/whole/all", run, "", 100, Map.of(ON, took(millis, 5000)), 0, List.of()));
  }

  private static Verdict.Status auto(double stock, double auto) {
    return status("Any case", result("base/asc/10", Map.of(STOCK, took(stock), AUTO, took(auto))));
  }

  private static Verdict.Status heap(Integer fails, Integer completes) {
    Outcome outcome = took(1).withHeap(new Outcome.Heap(fails, completes));
    return status(ALL + ": completes", result(ALL, Map.of(ON, outcome)));
  }

  private static Verdict.Status status(String targetStart, CaseResult... cases) {
    return verdict(false, targetStart, cases).status();
  }

  private static Verdict verdict(boolean cluster, String targetStart, CaseResult... cases) {
    Results.Setup setup = new Results.Setup("", 2, "", 0, 1, List.of(), cluster);
    return Targets.judge(new Results(setup, List.of(cases), List.of())).stream()
        .filter(verdict -> verdict.target().startsWith(targetStart))
        .findFirst()
        .orElseThrow();
  }

  private static CaseResult result(String name, Map<Contestant, Outcome> outcomes) {
    return new CaseResult(name, "run", "", 100, outcomes, 0, List.of());
  }

  private static Outcome took(double millis) {
    return took(millis, 1);
  }

  private static Outcome took(double millis, long rows) {
    Spread spread = Spread.of(new double[] {2 * millis, millis, 0});
    return new Outcome(new Figures(3, rows, spread, spread, spread, spread), null, null);
  }
}
