package io.pinotsorted.cli.workload;

import static org.testng.Assert.assertEquals;

import io.pinotsorted.cli.workload.Comparison.Effect;
import java.io.IOException;
import java.util.concurrent.TimeUnit;
import org.apache.commons.lang3.StringUtils;
import org.apache.pinot.spi.utils.JsonUtils;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** What is made of a query's runs. Their times are given, not measured. */
public class ComparisonTest {
  private static final String ROW = "{'resultTable':{'rows':[[%d]]}%s}";
  private static final String MERGED = ",'traceInfo':{'sortedExecution':'merged join'}";
  private static final String PLAIN = ROW.formatted(1, "");
  private static final String FAILED =
      "{'exceptions':[{'errorCode':245,'message':'too many rows'}]}";

  @DataProvider
  static Object[][] runs() {
    String merged = ROW.formatted(1, MERGED);
    String other = ROW.formatted(2, MERGED);
    return new Object[][] {
      {PLAIN, merged, "900/900 100/10 110/12 90/11", Effect.FASTER},
      {PLAIN, merged, "10/5 10/100 11/110", Effect.SLOWER},
      {PLAIN, merged, "1/1 2/1 2/1 2/1", Effect.NONE},
      {PLAIN, merged, "1/1 100/95 100/95", Effect.NONE},
      {PLAIN, merged, "1/1 100/50 40/50 100/50", Effect.NONE},
      {PLAIN, merged, "100/10", Effect.FASTER},
      {PLAIN, PLAIN, "100/10", Effect.NONE},
      {FAILED, merged, "1/100", Effect.MENDED},
      {FAILED, PLAIN, "1/100", Effect.UNKNOWN},
      {FAILED, FAILED, "1/1", Effect.UNKNOWN},
      {PLAIN, FAILED, "100/1", Effect.NEEDS_A_LOOK},
      {PLAIN, other, "100/1", Effect.NEEDS_A_LOOK},
      {ROW.formatted(1, ",'numGroupsLimitReached':true"), other, "1/100", Effect.MENDED},
    };
  }

  @Test(dataProvider = "runs")
  public void anEffectNeedsEvidence(String off, String auto, String millis, Effect expected)
      throws IOException {
    Comparison comparison =
        new Comparison(SavedQuery.of(SqlScript.split("SELECT k FROM t", 1).get(0), null), 1);
    for (String round : StringUtils.split(millis)) {
      comparison.add(
          reply(off, StringUtils.substringBefore(round, "/")),
          reply(auto, StringUtils.substringAfter(round, "/")));
    }
    assertEquals(comparison.effect(), expected);
  }

  private static Reply reply(String json, String millis) throws IOException {
    return new Reply(
        JsonUtils.stringToJsonNode(json.replace('\'', '"')),
        TimeUnit.MILLISECONDS.toNanos(Long.parseLong(millis)));
  }
}
