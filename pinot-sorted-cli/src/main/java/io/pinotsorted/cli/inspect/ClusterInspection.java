package io.pinotsorted.cli.inspect;

import io.pinotsorted.cli.output.CsvStyle;
import io.pinotsorted.cli.output.Format;
import io.pinotsorted.cli.output.RowWriter;
import io.pinotsorted.client.catalog.LiveModes;
import io.pinotsorted.planner.control.LiveMode;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.pinot.common.utils.DataSchema;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.apache.pinot.spi.exception.QueryException;
import org.jspecify.annotations.Nullable;

/** Reports on a cluster's tables, with no query. */
public record ClusterInspection(ClusterTables cluster, Consumer<String> out) {
  private static final DataSchema HEADER =
      new DataSchema(
          new String[] {"column", "sorted segments", "deepest overlap", "declared as"},
          new ColumnDataType[] {
            ColumnDataType.STRING, ColumnDataType.STRING, ColumnDataType.INT, ColumnDataType.STRING
          });

  /** A table that cannot be read is reported, and makes the result false. */
  public boolean write(List<String> tables, @Nullable String column) throws IOException {
    List<String> complaints = new ArrayList<>();
    Optional<LiveMode> ofCluster = cluster.clusterMode(complaints::add);
    out.accept(
        "%d %s; %s is %s"
            .formatted(
                tables.size(),
                tables.size() == 1 ? "table" : "tables",
                LiveMode.CLUSTER_KEY,
                describe(ofCluster, complaints)));
    boolean whole = true;
    for (String table : tables) {
      out.accept("");
      try {
        for (StoredTable half : cluster.describe(table)) {
          write(half, ofCluster, column);
        }
      } catch (QueryException e) {
        out.accept(table + ": " + e.getMessage());
        whole = false;
      }
    }
    return whole;
  }

  private void write(StoredTable table, Optional<LiveMode> ofCluster, @Nullable String only)
      throws IOException {
    List<String> complaints = new ArrayList<>();
    Optional<LiveMode> own = LiveModes.ofTable(table.config(), complaints::add);
    out.accept(
        "%s: %d segments%s; %s is %s"
            .formatted(
                table.name(),
                table.segments(),
                table.sampled() < table.segments()
                    ? ", of which " + table.sampled() + " sealed ones were looked at"
                    : "",
                LiveMode.TABLE_KEY,
                describe(own, complaints)));
    if (table.sampled() == 0) {
      return;
    }
    List<StoredColumn> listed =
        table.columns().stream()
            .filter(
                it ->
                    only == null
                        ? it.isSortedAnywhere() || !table.declarationOf(it).isEmpty()
                        : it.name.equalsIgnoreCase(only))
            .toList();
    if (!listed.isEmpty()) {
      ByteArrayOutputStream text = new ByteArrayOutputStream();
      RowWriter writer = Format.TABLE.open(HEADER, text, CsvStyle.DEFAULT);
      for (StoredColumn column : listed) {
        writer.write(
            new Object[] {
              column.name,
              column.sortedSegments(),
              column.deepestOverlap(),
              table.declarationOf(column)
            });
      }
      writer.flush();
      text.toString(StandardCharsets.UTF_8).lines().forEach(out);
    } else if (only != null) {
      out.accept("It has no single-value column " + only + ".");
    }
    TableAdvice.sentences(
            table, ofCluster.filter(LiveMode.DISABLED::equals).or(() -> own).or(() -> ofCluster))
        .forEach(out);
  }

  private static String describe(Optional<LiveMode> mode, List<String> complaints) {
    return mode.map(LiveMode::name)
        .orElse(complaints.isEmpty() ? "not set" : "ignored: " + complaints.get(0));
  }
}
