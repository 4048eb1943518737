package io.pinotsorted.planner.reduce;

import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.pinot.common.datatable.DataTable;
import org.apache.pinot.common.request.PinotQuery;
import org.apache.pinot.core.transport.ServerRoutingInstance;

/** The servers that one single-stage query was sent to. A hybrid table's halves count apart. */
public interface Servers {
  Set<ServerRoutingInstance> all();

  /**
   * Sends some of them their own query again, on the same segments, once {@code edit} has changed a
   * copy of it. Waits for their answers, and throws if one does not come in time.
   */
  Map<ServerRoutingInstance, DataTable> ask(
      Set<ServerRoutingInstance> which, Consumer<PinotQuery> edit, long timeoutMs);
}
