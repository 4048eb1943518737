package io.pinotsorted.planner.reduce;

import io.pinotsorted.core.metrics.Usage;
import io.pinotsorted.core.protocol.ServerNote;
import io.pinotsorted.planner.control.OperatorStatistics;
import io.pinotsorted.planner.control.QueryReport;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.commons.lang3.StringUtils;
import org.apache.pinot.common.datatable.DataTable;

/** What the servers of a single-stage query say that they decided. */
final class ServerNotes {
  private ServerNotes() {}

  static void addTo(QueryReport report, Collection<DataTable> answers) {
    Map<String, List<Usage>> notes = new TreeMap<>();
    for (DataTable answer : answers) {
      ServerNote.in(answer.getMetadata())
          .ifPresent(
              it -> notes.computeIfAbsent(it.line(), line -> new ArrayList<>()).add(it.usage()));
    }
    notes.forEach(
        (line, servers) -> {
          report.add(line + " on " + servers.size() + " of " + answers.size() + " servers");
          if (line.startsWith(ServerNote.MERGED)) {
            String operator =
                StringUtils.substringBeforeLast(line.substring(ServerNote.MERGED.length()), " (");
            report.count(
                OperatorStatistics.of(
                    0, operator, null, servers.stream().reduce(Usage.NONE, Usage::plus)));
          }
        });
  }
}
