package io.pinotsorted.multistage.protocol;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;
import static org.testng.Assert.expectThrows;

import io.pinotsorted.testkit.stream.Rows;
import java.util.List;
import java.util.Map;
import org.apache.pinot.query.planner.plannode.PlanNode;
import org.apache.pinot.query.planner.plannode.ProjectNode;
import org.apache.pinot.spi.exception.QueryException;
import org.testng.annotations.Test;

public class ProtocolTest {
  private static final Map<String, String> ATTRIBUTES = Map.of("end", "7");

  @Test
  public void aMarkIsReadByItsOwnOperatorOnly() {
    PlanNode node = marked(Protocol.HINT, Protocol.mark("send", ATTRIBUTES));
    assertEquals(Protocol.read(node, "send").orElseThrow().get("end"), "7");
    assertTrue(Protocol.read(node, "sort").isEmpty());
  }

  @Test
  public void aLaterVersionIsRefusedByName() {
    PlanNode node =
        marked(Protocol.HINT, Map.of("operator", "new", "version", "" + (Protocol.VERSION + 1)));
    String message =
        expectThrows(QueryException.class, () -> Protocol.read(node, "send")).getMessage();
    assertTrue(message.startsWith("SORTED_PROTOCOL_MISMATCH: "), message);
  }

  private static PlanNode marked(String hint, Map<String, String> attributes) {
    return new ProjectNode(
        1, Rows.ints(0), new PlanNode.NodeHint(Map.of(hint, attributes)), List.of(), List.of());
  }
}
