package io.pinotsorted.bench.cases;

import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** Checks the number of rows and, where only one set of rows is right, the rows themselves. */
final class UnorderedCheck implements AnswerCheck {
  private final long minRows;
  private final long maxRows;
  private final OptionalLong expectedSum;
  private long count;
  private long sum;

  private UnorderedCheck(long minRows, long maxRows, OptionalLong expectedSum) {
    this.minRows = minRows;
    this.maxRows = maxRows;
    this.expectedSum = expectedSum;
  }

  static UnorderedCheck counting(long minRows, long maxRows) {
    return new UnorderedCheck(minRows, maxRows, OptionalLong.empty());
  }

  static UnorderedCheck exactly(long rows, long hashSum) {
    return new UnorderedCheck(rows, rows, OptionalLong.of(hashSum));
  }

  @Override
  public void accept(List<@Nullable Object[]> rows) {
    count += rows.size();
    for (@Nullable Object[] row : rows) {
      sum += RowHash.of(row);
    }
  }

  @Override
  public Optional<String> fault() {
    if (count < minRows || count > maxRows) {
      return Optional.of(count + " rows, not " + (count < minRows ? minRows : maxRows));
    }
    return sum == expectedSum.orElse(sum) ? Optional.empty() : Optional.of("the rows differ");
  }
}
