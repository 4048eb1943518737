package io.pinotsorted.bench.cases;

import io.pinotsorted.bench.data.Dataset;
import io.pinotsorted.bench.engine.Contestant;
import io.pinotsorted.bench.engine.DuckDb;
import io.pinotsorted.bench.engine.Engines;
import io.pinotsorted.bench.engine.Query;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A selection written to one Parquet file, against DuckDB's {@code COPY}. A run gives one row,
 * which is the file's path.
 */
record ExportCase(String name, SelectionCase rows) implements BenchCase {
  @Override
  public List<Dataset> datasets() {
    return rows.datasets();
  }

  @Override
  public Set<Contestant> contestants() {
    return EnumSet.of(Contestant.ON, Contestant.DUCKDB);
  }

  @Override
  public String sql(Contestant contestant) {
    return rows.sql(contestant);
  }

  @Override
  public Query prepare(Contestant contestant, Engines engines) throws Exception {
    Path file = Files.createTempFile("pinot-sorted-bench-", ".parquet");
    file.toFile().deleteOnExit();
    return sink -> {
      if (contestant.isDuckDb()) {
        engines
            .duckDb()
            .execute(
                "COPY (%s) TO %s (FORMAT parquet)".formatted(sql(contestant), DuckDb.quoted(file)));
      } else {
        engines.reader(contestant).writeParquet(sql(contestant), file);
      }
      sink.accept(List.<@Nullable Object[]>of(new Object[] {file}));
    };
  }

  /** DuckDB reads the file back, and its rows are checked as the selection's are. */
  @Override
  public Function<Contestant, AnswerCheck> answer(Engines engines) throws Exception {
    Function<Contestant, AnswerCheck> ofRows = rows.answer(engines);
    DuckDb reader = engines.duckDb();
    return contestant ->
        new AnswerCheck() {
          private final AnswerCheck check = ofRows.apply(contestant);

          @Override
          public void accept(List<@Nullable Object[]> paths) {
            try (Query read =
                reader.prepare(
                    "FROM " + DuckDb.quoted((Path) Objects.requireNonNull(paths.get(0)[0])),
                    true)) {
              read.run(check);
            } catch (Exception e) {
              throw new IllegalStateException("Cannot read the file back", e);
            }
          }

          @Override
          public Optional<String> fault() {
            return check.fault();
          }
        };
  }
}
