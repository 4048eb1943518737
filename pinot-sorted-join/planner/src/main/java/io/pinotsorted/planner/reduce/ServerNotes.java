package io.pinotsorted.planner.reduce;

import io.pinotsorted.core.protocol.ServerNote;
import io.pinotsorted.planner.control.QueryReport;
import java.util.Collection;
import java.util.Map;
import java.util.TreeMap;
import org.apache.pinot.common.datatable.DataTable;

/** What the servers of a single-stage query say that they decided. */
final class ServerNotes {
  private ServerNotes() {}

  static void addTo(QueryReport report, Collection<DataTable> answers) {
    Map<String, Integer> notes = new TreeMap<>();
    for (DataTable answer : answers) {
      String note = answer.getMetadata().get(ServerNote.KEY);
      if (note != null) {
        notes.merge(note, 1, Integer::sum);
      }
    }
    notes.forEach(
        (note, servers) ->
            report.add("%s on %d of %d servers".formatted(note, servers, answers.size())));
  }
}
