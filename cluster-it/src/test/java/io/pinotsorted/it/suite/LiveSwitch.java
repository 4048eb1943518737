package io.pinotsorted.it.suite;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.pinotsorted.it.cluster.Cluster;
import java.io.IOException;
import org.apache.pinot.spi.utils.JsonUtils;

/** Sets the switch as an operator would. A null value takes the key out. */
record LiveSwitch(Cluster cluster) {
  void onCluster(String value) throws IOException {
    String key = "pinot.sorted.execution";
    if (value == null) {
      cluster.controller().delete("/cluster/configs/" + key);
    } else {
      cluster
          .controller()
          .post("/cluster/configs", JsonUtils.newObjectNode().put(key, value).toString());
    }
  }

  void onTable(String table, String value) throws IOException {
    ObjectNode config = (ObjectNode) cluster.controller().get("/tables/" + table).get("OFFLINE");
    ObjectNode custom = config.putObject("metadata").putObject("customConfigs");
    if (value != null) {
      custom.put("sorted.execution", value);
    }
    cluster.controller().put("/tables/" + table, config.toString());
  }
}
