package io.pinotsorted.bench.cases;

import static io.pinotsorted.bench.cases.Catalogue.Limit.ALL;
import static io.pinotsorted.bench.cases.Catalogue.Limit.MILLION;
import static io.pinotsorted.bench.cases.Catalogue.Limit.TEN;
import static io.pinotsorted.bench.cases.Catalogue.Limit.TEN_THOUSAND;

import io.pinotsorted.bench.cases.Selection.Route;
import io.pinotsorted.bench.data.BenchTable;
import io.pinotsorted.bench.data.Events;
import io.pinotsorted.bench.data.Events.Shape;
import io.pinotsorted.bench.data.GroupTable;
import io.pinotsorted.bench.data.Layout;
import io.pinotsorted.bench.data.Scale;
import io.pinotsorted.bench.data.Ticks;
import io.pinotsorted.bench.engine.Contestant;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/**
 * Every case. The layouts use 100 segments of 50,000 rows. The other groups each change one thing
 * about a smaller interleaved table.
 */
public final class Catalogue {
  /** The cases of a quick run: those that targets name, and a sample of the other groups. */
  public static final String QUICK =
      "^(layout/.*-asc/(1m|all)|layout/interleaved-.*/10k?|scale/|keys/two-short-runs/all"
          + "|type/string/all|filter/1%/10k|nulls/asc/all|sorted/50%/10k|route/.*/all|join/)";

  /** The cases whose least heap is searched for, unless others are asked for. */
  public static final String HEAP = "^layout/interleaved-asc/all$";

  private static final Set<Contestant> USUAL =
      EnumSet.of(
          Contestant.STOCK, Contestant.ON, Contestant.AUTO, Contestant.FLOOR, Contestant.DUCKDB);
  private static final int CONCURRENT_CLIENTS = 8;

  enum Limit {
    TEN("10"),
    TEN_THOUSAND("10k"),
    /** A fifth of the table, so that it shrinks with the scale. */
    MILLION("1m"),
    ALL("all");

    private final String label;

    Limit(String label) {
      this.label = label;
    }

    int of(Events table) {
      return switch (this) {
        case TEN -> 10;
        case TEN_THOUSAND -> 10_000;
        case MILLION -> Math.max(1, table.totalRows() / 5);
        case ALL -> table.totalRows();
      };
    }
  }

  private final Scale scale;
  private final List<String> pluginOptions;
  private final Events small;
  private final List<BenchCase> cases = new ArrayList<>();

  private Catalogue(Scale scale, List<String> pluginOptions) {
    this.scale = scale;
    this.pluginOptions = pluginOptions;
    this.small = Events.of(scale, Layout.INTERLEAVED, 20, 20_000);
  }

  /** {@code pluginOptions} are further {@code name=value} query options for ON and AUTO. */
  public static List<BenchCase> all(Scale scale, List<String> pluginOptions) {
    Catalogue catalogue = new Catalogue(scale, pluginOptions);
    catalogue.addLayouts();
    catalogue.addExports();
    catalogue.addGrowth();
    catalogue.addThreads();
    catalogue.addQueryVariants();
    catalogue.addDisjointVariants();
    catalogue.addTableVariants();
    catalogue.addSegmentVariants();
    catalogue.addJoins();
    return List.copyOf(catalogue.cases);
  }

  private void addLayouts() {
    for (Layout layout : Layout.values()) {
      Selection ascending = Selection.of(Events.of(scale, layout, 100, 50_000));
      String name = "layout/" + layout.label();
      add(name + "-asc", ascending, TEN, TEN_THOUSAND, MILLION);
      add(
          name + "-asc",
          ascending,
          ALL,
          EnumSet.complementOf(EnumSet.of(Contestant.ONE_THREAD)),
          1);
      add(name + "-desc", ascending.by(Order.DESC), TEN, TEN_THOUSAND);
      if (layout == Layout.INTERLEAVED) {
        add(name + "-desc", ascending.by(Order.DESC), MILLION);
      } else {
        // Only here can Pinot's limit pruner spare its plan maker any segment.
        add(name + "-unpruned", ascending.via(Route.UNPRUNED), MILLION);
      }
    }
  }

  private void addExports() {
    Selection all = interleaved(100, 50_000).via(Route.READER).with(pluginOptions);
    SelectionCase rows =
        new SelectionCase(
            "export/reader/all",
            all,
            all.table().totalRows(),
            EnumSet.of(Contestant.ON, Contestant.DUCKDB),
            1);
    cases.add(rows);
    cases.add(new ExportCase("export/parquet/all", rows));
  }

  private void addGrowth() {
    Set<Contestant> contestants = EnumSet.of(Contestant.ON, Contestant.FLOOR);
    add("scale/whole", interleaved(100, 50_000), ALL, contestants, 1);
    add("scale/tenth-of-rows", interleaved(100, 5_000), ALL, contestants, 1);
    add("scale/tenth-of-segments", interleaved(10, 50_000), ALL, contestants, 1);
  }

  private void addThreads() {
    add(
        "threads/order-by",
        interleaved(100, 50_000),
        ALL,
        EnumSet.of(Contestant.ON, Contestant.ONE_THREAD),
        1);
    cases.add(
        new WholeGroupsCase(
            "threads/groups/all", GroupTable.CLICKS.of(BenchTable.SEGMENTS * scale.rows(150_000))));
  }

  private void addQueryVariants() {
    Selection base = Selection.of(small);
    add("base/asc", base, TEN, TEN_THOUSAND, ALL);
    add("base/desc", base.by(Order.DESC), TEN_THOUSAND, ALL);
    for (String percent : List.of("0.1", "1", "10", "100")) {
      add("filter/" + percent + "%", base.keeping(Double.parseDouble(percent)), TEN, ALL);
    }
    add("filter/1%", base.keeping(1), TEN_THOUSAND);
    add("filter/1%-desc", base.keeping(1).by(Order.DESC), TEN);
    add("expression/interleaved", base.doubling(), TEN, ALL);
    add("route/grpc", base.via(Route.GRPC), TEN, TEN_THOUSAND, ALL);
    for (Limit limit : List.of(TEN, ALL)) {
      Set<Contestant> contestants = EnumSet.of(Contestant.ON, Contestant.DUCKDB);
      add("route/reader", base.via(Route.READER), limit, contestants, 1);
    }
    add("route/single-stage", base.via(Route.SINGLE_STAGE), TEN, TEN_THOUSAND, ALL);
    for (Limit limit : List.of(TEN_THOUSAND, ALL)) {
      add("concurrent/" + CONCURRENT_CLIENTS, base, limit, USUAL, CONCURRENT_CLIENTS);
    }
    for (int rows : new int[] {10, 100, 1000, 10_000, 100_000}) {
      Selection sized = base.with(List.of("sortedSelectionMergeBlockSize=" + rows));
      add("block-size/" + rows, sized, ALL, EnumSet.of(Contestant.ON, Contestant.FLOOR), 1);
    }
  }

  /** Where stock Pinot is strongest: it skips most segments, or filters them on every core. */
  private void addDisjointVariants() {
    Selection disjoint = Selection.of(Events.of(scale, Layout.DISJOINT, 100, 50_000));
    add("filter/0.1%-disjoint", disjoint.keeping(0.1), TEN, ALL);
    add("filter/1%-disjoint", disjoint.keeping(1), TEN_THOUSAND, ALL);
    add("filter/1%-disjoint-desc", disjoint.keeping(1).by(Order.DESC), TEN_THOUSAND);
    add("expression/disjoint", disjoint.doubling(), TEN, TEN_THOUSAND);
  }

  private void addTableVariants() {
    Selection shortRuns = Selection.of(small.withRunLength(2));
    add("keys/two-short-runs", shortRuns.by(Order.TWO_KEYS), TEN_THOUSAND, ALL);
    add("keys/mixed-short-runs", shortRuns.by(Order.MIXED), TEN_THOUSAND);
    Selection longRuns = Selection.of(small.withRunLength(scale.rows(2000)));
    add("keys/one-long-runs", longRuns, TEN_THOUSAND, ALL);
    add("keys/two-long-runs", longRuns.by(Order.TWO_KEYS), TEN, ALL);
    add("type/long-raw", shaped(Shape.RAW_KEY), TEN_THOUSAND, ALL);
    add("type/string", shaped(Shape.STRING_KEY), TEN_THOUSAND, ALL);
    add("type/string-raw", shaped(Shape.RAW_STRING_KEY), TEN_THOUSAND, ALL);
    add("nulls/asc", shaped(Shape.NULLS), TEN_THOUSAND, ALL);
    add("nulls/desc", shaped(Shape.NULLS).by(Order.DESC), TEN_THOUSAND);
    add("width/20-columns", shaped(Shape.WIDE), TEN, TEN_THOUSAND, ALL);
  }

  private void addSegmentVariants() {
    for (int percent : new int[] {0, 50, 80, 95}) {
      Selection partlySorted = Selection.of(small.withSortedPercent(percent));
      add("sorted/" + percent + "%", partlySorted, TEN, TEN_THOUSAND, ALL);
    }
    for (int segments : new int[] {10, 1000, 10_000}) {
      add("segments/" + segments, interleaved(segments, 100_000 / segments), TEN, ALL);
    }
    add(
        "segments/10000-disjoint",
        Selection.of(Events.of(scale, Layout.DISJOINT, 10_000, 10)),
        TEN);
  }

  private void addJoins() {
    Ticks trades = Ticks.of(scale, true);
    Ticks quotes = Ticks.of(scale, false);
    cases.add(new JoinCase(Join.EQUI, trades, quotes, true, pluginOptions));
    for (Join join : Join.values()) {
      cases.add(new JoinCase(join, trades, quotes, false, pluginOptions));
    }
  }

  private Selection interleaved(int segments, int rowsPerSegment) {
    return Selection.of(Events.of(scale, Layout.INTERLEAVED, segments, rowsPerSegment));
  }

  private Selection shaped(Shape shape) {
    return Selection.of(small.withShape(shape));
  }

  private void add(String name, Selection selection, Limit... limits) {
    for (Limit limit : limits) {
      add(name, selection, limit, USUAL, 1);
    }
  }

  private void add(
      String name, Selection selection, Limit limit, Set<Contestant> contestants, int clients) {
    cases.add(
        new SelectionCase(
            name + "/" + limit.label,
            selection.with(pluginOptions),
            limit.of(selection.table()),
            contestants,
            clients));
  }
}
