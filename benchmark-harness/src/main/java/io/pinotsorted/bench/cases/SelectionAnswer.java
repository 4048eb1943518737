package io.pinotsorted.bench.cases;

import io.pinotsorted.bench.engine.Contestant;
import it.unimi.dsi.fastutil.longs.Long2IntOpenHashMap;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The right answers to one ordered selection. Rows that come before the last row's key must all be
 * there; of those that tie with it, any may be, each at most once.
 */
final class SelectionAnswer {
  private final Order order;
  private final int matches;
  private final int expectedRows;
  private final long lastRank;
  private final Long2IntOpenHashMap tiedWithLast = new Long2IntOpenHashMap();
  private long sumBeforeLast;
  private long sumOfMatches;

  SelectionAnswer(EventFacts facts, Order order, int valBelow, int limit) {
    this.order = order;
    int[] matching =
        IntStream.range(0, facts.vals.length).filter(i -> facts.vals[i] < valBelow).toArray();
    long[] ranks =
        Arrays.stream(matching).mapToLong(i -> order.rank(facts.times[i], facts.vals[i])).toArray();
    long[] sorted = ranks.clone();
    Arrays.parallelSort(sorted);
    matches = matching.length;
    expectedRows = Math.min(limit, matches);
    lastRank = expectedRows == 0 ? Long.MIN_VALUE : sorted[expectedRows - 1];
    for (int i = 0; i < matches; i++) {
      long hash = facts.hashes[matching[i]];
      sumOfMatches += hash;
      if (ranks[i] < lastRank) {
        sumBeforeLast += hash;
      } else if (ranks[i] == lastRank) {
        tiedWithLast.addTo(hash, 1);
      }
    }
  }

  AnswerCheck checkFor(Contestant contestant) {
    if (contestant == Contestant.DUCKDB_UNREAD) {
      return UnorderedCheck.counting(expectedRows, expectedRows);
    }
    if (contestant != Contestant.FLOOR) {
      return new OrderedCheck();
    }
    // With no order, Pinot picks any rows, and finishes the block that passes the limit.
    return expectedRows < matches
        ? UnorderedCheck.counting(expectedRows, matches)
        : UnorderedCheck.exactly(matches, sumOfMatches);
  }

  private final class OrderedCheck implements AnswerCheck {
    private final Long2IntOpenHashMap unusedTies = tiedWithLast.clone();
    private long count;
    private long sum;
    private long previousRank = Long.MIN_VALUE;
    private @Nullable String firstFault;

    @Override
    public void accept(List<@Nullable Object[]> rows) {
      for (@Nullable Object[] row : rows) {
        count++;
        long rank = order.rank(EventFacts.time(row), EventFacts.val(row));
        if (rank < previousRank) {
          reject(row, "is out of order");
        } else if (rank < lastRank) {
          sum += RowHash.of(row);
        } else if (unusedTies.addTo(RowHash.of(row), -1) <= 0) {
          reject(row, "is not in the answer");
        }
        previousRank = rank;
      }
    }

    private void reject(@Nullable Object[] row, String why) {
      if (firstFault == null) {
        firstFault = "row " + count + ", " + Arrays.toString(row) + ", " + why;
      }
    }

    @Override
    public Optional<String> fault() {
      if (firstFault != null) {
        return Optional.of(firstFault);
      }
      if (count != expectedRows) {
        return Optional.of(count + " rows, not " + expectedRows);
      }
      return sum == sumBeforeLast ? Optional.empty() : Optional.of("the rows differ");
    }
  }
}
