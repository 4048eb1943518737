package io.pinotsorted.bench.cases;

import static java.util.Objects.requireNonNull;

import io.pinotsorted.bench.data.Dataset;
import io.pinotsorted.bench.engine.Contestant;
import io.pinotsorted.bench.engine.Engines;
import io.pinotsorted.bench.engine.Query;
import io.pinotsorted.core.group.GroupRequest;
import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.BatchRows;
import io.pinotsorted.core.vector.NumberVector;
import io.pinotsorted.orderby.spi.BatchStreamer;
import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.util.Arrays;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.apache.pinot.core.operator.blocks.results.BaseResultsBlock;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.jspecify.annotations.Nullable;

/**
 * Every group of one server's segments, taken as columns, as a multi-stage plan takes them. Each
 * block is delivered as one row: how many groups it has, and the totals of its two aggregates.
 */
record WholeGroupsCase(String name, Dataset clicks) implements BenchCase {
  private static final GroupRequest EVERY_GROUP =
      new GroupRequest(
          List.of(new SortKey(0, DataType.LONG, true, true)), GroupRequest.NO_LIMIT, 1);

  @Override
  public List<Dataset> datasets() {
    return List.of(clicks);
  }

  @Override
  public Set<Contestant> contestants() {
    return EnumSet.of(Contestant.ON, Contestant.ONE_THREAD);
  }

  @Override
  public String sql(Contestant contestant) {
    return Query.settings(List.of(Engines.threadsOf(contestant)))
        + "SELECT user_id, COUNT(*), SUMLONG(amount) FROM clicks GROUP BY user_id LIMIT "
        + Integer.MAX_VALUE;
  }

  @Override
  public Query prepare(Contestant contestant, Engines engines) throws Exception {
    return engines
        .pinot(contestant)
        .prepare(engines.segments(clicks), sql(contestant), Totals::new);
  }

  @Override
  public Function<Contestant, AnswerCheck> answer(Engines engines) {
    LongSet users = new LongOpenHashSet();
    long[] right = new long[3];
    for (int segment = 0; segment < clicks.segments(); segment++) {
      for (@Nullable Object[] row : clicks.rows(segment)) {
        right[0] += users.add((long) requireNonNull(row[0])) ? 1 : 0;
        right[1]++;
        right[2] += (int) requireNonNull(row[2]);
      }
    }
    return contestant ->
        new AnswerCheck() {
          private final long[] found = new long[right.length];

          @Override
          public void accept(List<@Nullable Object[]> rows) {
            rows.forEach(
                row -> Arrays.setAll(found, i -> found[i] + (long) requireNonNull(row[i])));
          }

          @Override
          public Optional<String> fault() {
            return Optional.of("the totals are " + Arrays.toString(found))
                .filter(it -> !Arrays.equals(found, right));
          }
        };
  }

  private record Totals(Query.Sink sink) implements BatchStreamer {
    @Override
    public GroupRequest groups() {
      return EVERY_GROUP;
    }

    @Override
    public void send(BaseResultsBlock block) {
      if (block.getRows() instanceof BatchRows rows) {
        Batch groups =
            BatchRows.toBatch(
                rows, requireNonNull(block.getDataSchema()).getStoredColumnDataTypes());
        sink.accept(
            Collections.singletonList(
                new Object[] {(long) groups.size(), total(groups, 1), total(groups, 2)}));
      }
    }

    private static long total(Batch groups, int column) {
      return Arrays.stream(((NumberVector) groups.column(column)).values(), 0, groups.size()).sum();
    }
  }
}
