package io.pinotsorted.cli.inspect;

import static io.pinotsorted.client.catalog.RestClient.encode;
import static io.pinotsorted.client.catalog.RestClient.texts;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.pinotsorted.cli.output.CsvStyle;
import io.pinotsorted.cli.output.Format;
import io.pinotsorted.cli.output.RowWriter;
import io.pinotsorted.cli.output.Values;
import io.pinotsorted.client.catalog.Databases;
import io.pinotsorted.client.catalog.LiveModes;
import io.pinotsorted.client.catalog.RestClient;
import io.pinotsorted.client.catalog.TableName;
import io.pinotsorted.planner.control.LiveMode;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URI;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.apache.pinot.common.utils.DataSchema;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.apache.pinot.spi.exception.QueryException;
import org.apache.pinot.spi.utils.builder.TableNameBuilder;
import org.jspecify.annotations.Nullable;

/**
 * Reports on a cluster's tables, from their configs and their servers' segment metadata. It reads
 * no rows.
 */
public record ClusterInspection(URI controller, RestClient rest) {
  private static final int MOST_SEGMENTS = 200;

  private static final DataSchema HEADER =
      new DataSchema(
          new String[] {"column", "sorted segments", "deepest overlap", "declared as"},
          new ColumnDataType[] {
            ColumnDataType.STRING, ColumnDataType.STRING, ColumnDataType.INT, ColumnDataType.STRING
          });

  /**
   * With no names, takes every table. One that cannot be read is reported, and makes the result
   * false.
   */
  public boolean write(List<String> names, @Nullable String column, OutputStream out)
      throws IOException {
    List<String> tables = tables(names);
    List<String> complaints = new ArrayList<>();
    Optional<LiveMode> ofCluster = LiveModes.ofCluster(rest, controller, complaints::add);
    line(
        out,
        "%d %s; %s is %s"
            .formatted(
                tables.size(),
                tables.size() == 1 ? "table" : "tables",
                LiveMode.CLUSTER_KEY,
                describe(ofCluster, complaints)));
    boolean whole = true;
    for (String table : tables) {
      line(out, "");
      try {
        for (Map.Entry<String, JsonNode> half :
            rest.get(controller, "/tables/" + encode(table)).properties()) {
          write(
              TableNameBuilder.extractRawTableName(table) + "_" + half.getKey(),
              half.getValue(),
              ofCluster,
              column,
              out);
        }
      } catch (QueryException e) {
        line(out, table + ": " + e.getMessage());
        whole = false;
      }
    }
    return whole;
  }

  private void write(
      String table,
      JsonNode config,
      Optional<LiveMode> ofCluster,
      @Nullable String only,
      OutputStream out)
      throws IOException {
    List<String> names = new ArrayList<>();
    rest.get(controller, "/segments/" + encode(table) + "?excludeReplacedSegments=true")
        .forEach(byType -> byType.forEach(list -> names.addAll(texts(list))));
    List<JsonNode> sealed = sealedSample(table, names);
    List<String> complaints = new ArrayList<>();
    Optional<LiveMode> own = LiveModes.ofTable(config, complaints::add);
    line(
        out,
        "%s: %d segments%s; %s is %s"
            .formatted(
                table,
                names.size(),
                sealed.size() < names.size()
                    ? ", of which " + sealed.size() + " sealed ones were looked at"
                    : "",
                LiveMode.TABLE_KEY,
                describe(own, complaints)));
    if (sealed.isEmpty()) {
      return;
    }
    Collection<StoredColumn> columns = StoredColumn.in(sealed);
    TableAdvice advice =
        new TableAdvice(
            config,
            columns,
            ofCluster.filter(LiveMode.DISABLED::equals).or(() -> own).or(() -> ofCluster));
    List<StoredColumn> listed =
        columns.stream()
            .filter(it -> only == null ? advice.isWorthListing(it) : it.name.equalsIgnoreCase(only))
            .toList();
    if (!listed.isEmpty()) {
      RowWriter writer = Format.TABLE.open(HEADER, out, CsvStyle.DEFAULT);
      for (StoredColumn column : listed) {
        writer.write(
            new Object[] {
              column.name,
              column.sortedSegments(),
              column.deepestOverlap(),
              advice.declarationOf(column)
            });
      }
      writer.flush();
    } else if (only != null) {
      line(out, "It has no single-value column " + only + ".");
    }
    for (String sentence : advice.sentences()) {
      line(out, sentence);
    }
  }

  /**
   * Evenly spaced. A consuming segment has no metadata of its columns. Each is asked for by itself,
   * because the controller's answer for a whole table has one server's segments only.
   */
  private List<JsonNode> sealedSample(String table, List<String> names) {
    int size = Math.min(MOST_SEGMENTS, names.size());
    return IntStream.range(0, size)
        .mapToObj(i -> names.get((int) ((long) i * names.size() / size)))
        .flatMap(
            name ->
                rest
                    .find(
                        controller,
                        "/segments/%s/%s/metadata?columns=*".formatted(encode(table), encode(name)))
                    .stream())
        .filter(segment -> !segment.path("columns").isEmpty())
        .toList();
  }

  private List<String> tables(List<String> wanted) {
    Set<String> all = new TreeSet<>(texts(rest.get(controller, "/tables").path("tables")));
    for (String database :
        rest.find(controller, "/databases").map(RestClient::texts).orElse(List.of())) {
      all.addAll(texts(rest.getInDatabase(controller, "/tables", database).path("tables")));
    }
    return wanted.isEmpty()
        ? List.copyOf(all)
        : wanted.stream()
            .map(name -> TableName.parse(Databases.fullName(name.strip(), Map.of())).among(all))
            .distinct()
            .toList();
  }

  private static String describe(Optional<LiveMode> mode, List<String> complaints) {
    return mode.map(LiveMode::name)
        .orElse(complaints.isEmpty() ? "not set" : "ignored: " + complaints.get(0));
  }

  private static void line(OutputStream out, String text) throws IOException {
    out.write((Values.printable(text) + "\n").getBytes(UTF_8));
  }
}
