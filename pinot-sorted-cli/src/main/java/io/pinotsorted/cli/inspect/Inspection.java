package io.pinotsorted.cli.inspect;

import static io.pinotsorted.core.error.SortedError.SORTED_UNKNOWN_COLUMN;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.FormatMethod;
import io.pinotsorted.cli.files.SegmentSet;
import io.pinotsorted.cli.output.CsvStyle;
import io.pinotsorted.cli.output.Format;
import io.pinotsorted.cli.output.RowWriter;
import io.pinotsorted.cli.output.Values;
import io.pinotsorted.client.catalog.Names;
import io.pinotsorted.client.catalog.Table;
import io.pinotsorted.client.sql.Scan;
import io.pinotsorted.core.config.MergeMode;
import io.pinotsorted.orderby.config.SelectionSettings;
import io.pinotsorted.orderby.plan.KeyStatistics;
import io.pinotsorted.orderby.plan.MergeDecision;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.apache.pinot.common.utils.DataSchema;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.apache.pinot.core.query.request.context.QueryContext;
import org.apache.pinot.core.query.request.context.utils.QueryContextConverterUtils;
import org.apache.pinot.segment.spi.IndexSegment;
import org.apache.pinot.spi.env.PinotConfiguration;
import org.jspecify.annotations.Nullable;

/** Reports on a table's columns, by the same statistics and decision as a server's plan maker. */
public final class Inspection {
  private static final DataSchema HEADER =
      new DataSchema(
          new String[] {"column", "type", "sorted segments", "deepest overlap", "AUTO"},
          new ColumnDataType[] {
            ColumnDataType.STRING,
            ColumnDataType.STRING,
            ColumnDataType.STRING,
            ColumnDataType.INT,
            ColumnDataType.STRING
          });
  private static final SelectionSettings AUTO =
      SelectionSettings.ofServer(new PinotConfiguration())
          .withQueryOptions(Map.of(MergeMode.OPTION.name(), MergeMode.AUTO.name()));

  private final Table table;
  private final List<IndexSegment> segments;

  public Inspection(String name, SegmentSet set) {
    this.table = new Table(name, set.schema(), Set.of(), List.of());
    this.segments = set.segments();
  }

  /** With no {@code column}, lists them all and draws the one that merges best. */
  public void write(@Nullable String column, OutputStream out) throws IOException {
    List<String> columns = column == null ? table.visibleColumns() : List.of(resolve(column));
    long rows = segments.stream().mapToLong(s -> s.getSegmentMetadata().getTotalDocs()).sum();
    print(out, "%s: %,d segments, %,d rows\n\n", table.name(), segments.size(), rows);

    Map<String, KeyStatistics> statisticsByColumn = new LinkedHashMap<>();
    RowWriter writer = Format.TABLE.open(HEADER, out, CsvStyle.DEFAULT);
    for (String name : columns) {
      ColumnDataType type = table.typeOf(name);
      if (Scan.hasOrder(type)) {
        KeyStatistics statistics = statistics(name);
        statisticsByColumn.put(name, statistics);
        writer.write(describe(name, statistics));
      } else {
        writer.write(new Object[] {name, type.name(), "", "", "cannot be a key"});
      }
    }
    writer.flush();
    print(
        out,
        """

        Deepest overlap is the most segments that a merge has open at once. AUTO is for
        ORDER BY that column with no LIMIT, on one server with the default settings.
        """);

    Optional<String> best =
        statisticsByColumn.keySet().stream()
            .min(
                Comparator.comparing(
                        (String name) -> requireNonNull(statisticsByColumn.get(name)), bestFirst())
                    // A name is often in order only because it is made from a key.
                    .thenComparing(name -> !table.typeOf(name).getStoredType().isNumber()));
    if (best.isPresent()) {
      print(out, "\nRanges of %s (= sorted, ~ unsorted):\n", Values.printable(best.get()));
      KeyStatistics statistics = requireNonNull(statisticsByColumn.get(best.get()));
      print(out, "%s", new RangePicture(statistics, table.typeOf(best.get())).draw());
    }
  }

  private Object[] describe(String column, KeyStatistics statistics) {
    MergeDecision decision = MergeDecision.of(statistics, AUTO, /* streaming= */ true);
    int sorted = statistics.numSorted();
    return new Object[] {
      column,
      table.typeOf(column).name(),
      "%s of %s (%s%%)".formatted(sorted, segments.size(), 100L * sorted / segments.size()),
      statistics.deepestOverlap(),
      (decision.merge() ? "merges: " : "declines: ") + decision.reason()
    };
  }

  private String resolve(String column) {
    String name =
        Names.find(column, table.visibleColumns())
            .orElseThrow(
                () ->
                    SORTED_UNKNOWN_COLUMN.exception(
                        "there is no column '%s': %s has %s"
                            .formatted(column, table.name(), Names.list(table.visibleColumns()))));
    Scan.checkKey(name, table.typeOf(name));
    return name;
  }

  private KeyStatistics statistics(String column) {
    String quoted = '"' + column.replace("\"", "\"\"") + '"';
    QueryContext query =
        QueryContextConverterUtils.getQueryContext(
            "SELECT " + quoted + " FROM t ORDER BY " + quoted + " LIMIT " + Integer.MAX_VALUE);
    query.setSchema(table.schema());
    return KeyStatistics.of(segments, query);
  }

  /** A column with one value in each segment is sorted, but is seldom the one that was meant. */
  private static Comparator<KeyStatistics> bestFirst() {
    return Comparator.comparingLong(Inspection::numSortedWithRange)
        .reversed()
        .thenComparingInt(KeyStatistics::deepestOverlap);
  }

  private static long numSortedWithRange(KeyStatistics statistics) {
    return statistics.layouts().stream()
        .filter(keys -> keys.isSorted() && !Objects.equals(keys.first(), keys.last()))
        .count();
  }

  @FormatMethod
  private static void print(OutputStream out, String format, Object... values) throws IOException {
    out.write(String.format(Locale.ROOT, format, values).getBytes(UTF_8));
  }
}
