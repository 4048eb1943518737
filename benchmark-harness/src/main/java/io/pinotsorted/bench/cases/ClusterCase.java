package io.pinotsorted.bench.cases;

import io.pinotsorted.bench.data.Dataset;
import io.pinotsorted.bench.engine.Contestant;
import io.pinotsorted.bench.engine.Engines;
import io.pinotsorted.bench.engine.LoadedTable;
import io.pinotsorted.bench.engine.Query;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * A query to a cluster's broker, as Pinot plans it and as the plugin does, with DuckDB beside them.
 * Until told otherwise, all three run the same SQL, and the right answer is DuckDB's, in its order.
 */
final class ClusterCase implements BenchCase {
  /** Judges a whole result, in which every whole number is a {@code Long}. */
  interface RightRows extends Predicate<List<List<@Nullable Object>>> {}

  /** See {@link BenchCase#observe}. */
  interface Observer {
    List<String> observe(Set<Contestant> chosen, Engines engines) throws Exception;
  }

  private static final double RELATIVE_ERROR = 1e-9;

  private final String name;
  private final List<Dataset> datasets;
  private final String settings;
  private final Map<Contestant, String> sql = new EnumMap<>(Contestant.class);
  private @Nullable Supplier<RightRows> oracle;
  private Observer observer = (chosen, engines) -> List.of();
  private @Nullable Function<List<LoadedTable>, List<Object[]>> floor;
  private boolean timed = true;
  private boolean duckDbRaces = true;
  private boolean mayTimeOut;
  private boolean mustMerge = true;
  private int clients = 1;
  private double speedUpTarget;

  /** {@code settings} are {@code SET} statements for both of the cluster's plans. */
  ClusterCase(String name, List<Dataset> datasets, String settings, String query) {
    this.name = name;
    this.datasets = datasets;
    this.settings = settings;
    List.of(Contestant.STOCK, Contestant.ON, Contestant.DUCKDB).forEach(it -> sql.put(it, query));
  }

  /** Changes one contestant's SQL, such as to add a hint, an option or a dialect's words. */
  ClusterCase rewriting(Contestant contestant, Function<String, String> change) {
    sql.computeIfPresent(contestant, (ignored, query) -> change.apply(query));
    return this;
  }

  /** For those that would take minutes. */
  ClusterCase without(Contestant... contestants) {
    List.of(contestants).forEach(sql::remove);
    return this;
  }

  /** Races a bare loop too, on the same segments in this process. */
  ClusterCase withFloor(Function<List<LoadedTable>, List<Object[]>> loop) {
    floor = loop;
    sql.put(Contestant.FLOOR, "");
    return this;
  }

  ClusterCase aimingAt(double speedUp) {
    speedUpTarget = speedUp;
    return this;
  }

  /** The answer is worked out only if the case runs. */
  ClusterCase expecting(Supplier<RightRows> answer) {
    oracle = answer;
    return this;
  }

  ClusterCase observing(Observer first) {
    observer = first;
    return this;
  }

  /** Notes whether Pinot's plan is still right without one of its settings. */
  ClusterCase notingStockWithout(String setting) {
    return observing(
        (chosen, engines) -> {
          if (!chosen.contains(Contestant.STOCK)) {
            return List.of();
          }
          engines.use(datasets);
          AnswerCheck check = answer(engines).apply(Contestant.STOCK);
          String note =
              "stock, under Pinot's default "
                  + StringUtils.substringBetween(setting, "SET ", " ")
                  + ": ";
          try {
            engines.onCluster(sql(Contestant.STOCK).replace(setting, "")).run(check);
          } catch (IllegalStateException e) {
            return List.of(note + "fails");
          }
          return List.of(note + (check.fault().isEmpty() ? "right" : "wrong"));
        });
  }

  /** DuckDB gives the answer but does not race, and the plugin need not merge. */
  ClusterCase onlyCheckedByDuckDb() {
    duckDbRaces = false;
    return mergingOrNot();
  }

  ClusterCase mergingOrNot() {
    mustMerge = false;
    return this;
  }

  ClusterCase mayNotFinish() {
    mayTimeOut = true;
    return this;
  }

  @Override
  public boolean mayTimeOut() {
    return mayTimeOut;
  }

  ClusterCase withClients(int count) {
    clients = count;
    return this;
  }

  @Override
  public int clients() {
    return clients;
  }

  @Override
  public boolean mustMerge() {
    return mustMerge;
  }

  ClusterCase untimed() {
    timed = false;
    return this;
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public List<Dataset> datasets() {
    return datasets;
  }

  @Override
  public Set<Contestant> contestants() {
    Set<Contestant> racing = EnumSet.copyOf(sql.keySet());
    racing.removeIf(it -> !duckDbRaces && it.isDuckDb());
    return racing;
  }

  @Override
  public double speedUpTarget() {
    return speedUpTarget;
  }

  @Override
  public boolean isTimed() {
    return timed;
  }

  @Override
  public List<String> observe(Set<Contestant> chosen, Engines engines) throws Exception {
    return observer.observe(chosen, engines);
  }

  @Override
  public String sql(Contestant contestant) {
    String query = Objects.requireNonNull(sql.get(contestant), name + " has no " + contestant);
    return contestant.isDuckDb() ? query : settings + query;
  }

  @Override
  public Query prepare(Contestant contestant, Engines engines) throws Exception {
    Function<List<LoadedTable>, List<Object[]>> loop = floor;
    if (contestant == Contestant.FLOOR && loop != null) {
      List<LoadedTable> tables = new ArrayList<>();
      for (Dataset dataset : datasets) {
        tables.add(engines.segments(dataset));
      }
      return sink -> sink.accept(new ArrayList<>(loop.apply(tables)));
    }
    return contestant.isDuckDb()
        ? engines.duckDb().prepareOnEachRun(sql(contestant))
        : engines.onCluster(sql(contestant));
  }

  @Override
  public Function<Contestant, AnswerCheck> answer(Engines engines) throws Exception {
    RightRows right = oracle != null ? oracle.get() : sameAs(duckDbRows(engines));
    return contestant -> new WholeResult(right, new ArrayList<>());
  }

  /** A sum of doubles differs in its last digits with the order of its terms. */
  private static RightRows sameAs(List<List<@Nullable Object>> right) {
    BiPredicate<@Nullable Object, @Nullable Object> same =
        (own, other) ->
            (own instanceof Double value && other instanceof Number number)
                ? Math.abs(value - number.doubleValue()) <= RELATIVE_ERROR * Math.abs(value)
                : Objects.equals(own, other);
    return rows -> pairwise(right, rows, (own, other) -> pairwise(own, other, same));
  }

  private static <T extends @Nullable Object> boolean pairwise(
      List<T> first, List<T> second, BiPredicate<T, T> same) {
    return first.size() == second.size()
        && IntStream.range(0, first.size()).allMatch(i -> same.test(first.get(i), second.get(i)));
  }

  private List<List<@Nullable Object>> duckDbRows(Engines engines) throws Exception {
    WholeResult result = new WholeResult(rows -> true, new ArrayList<>());
    prepare(Contestant.DUCKDB, engines).run(result);
    return result.rows();
  }

  private record WholeResult(RightRows right, List<List<@Nullable Object>> rows)
      implements AnswerCheck {
    @Override
    public void accept(List<@Nullable Object[]> block) {
      for (@Nullable Object[] row : block) {
        List<@Nullable Object> values = new ArrayList<>();
        for (Object value : row) {
          values.add(value instanceof Integer number ? Long.valueOf(number) : value);
        }
        rows.add(values);
      }
    }

    @Override
    public Optional<String> fault() {
      return right.test(rows)
          ? Optional.empty()
          : Optional.of("the rows differ: " + StringUtils.abbreviate(rows.toString(), 160));
    }
  }
}
