package io.pinotsorted.join.algorithm;

import static org.testng.Assert.assertTrue;

import io.pinotsorted.core.memory.Workspace;
import io.pinotsorted.join.spec.JoinSpec;
import io.pinotsorted.join.spec.JoinType;
import io.pinotsorted.join.spec.MergeOn;
import io.pinotsorted.testkit.Seeds;
import io.pinotsorted.testkit.stream.Feed;
import io.pinotsorted.testkit.stream.Rows;
import io.pinotsorted.testkit.stream.ServerFixture;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.testng.annotations.Test;

/** What an exchange relies on to tell a join, and the stages above it, how far rows have come. */
public class WatermarkTest extends ServerFixture {
  @Test
  public void watermarksChangeNoAnswer() {
    Seeds.forEach(
        300,
        random -> {
          JoinSpec spec = anyJoin(random, Seeds.oneOf(random, JoinType.values()));
          List<Object[]> left = Rows.sorted(rows(random), spec.leftOrder());
          List<Object[]> right = Rows.sorted(rows(random), spec.rightOrder());
          Rows.assertSameRows(
              join(random, spec, left, right), join(random, spec, real(left), real(right)));
        });
  }

  @Test
  public void aLeftBlocksOutputIsReturnedBeforeTheNextIsRead() {
    Seeds.forEach(
        300,
        random -> {
          JoinSpec spec = anyJoin(random, JoinType.LEFT);
          List<Object[]> left = Rows.sorted(real(rows(random)), spec.leftOrder());
          List<Object[]> right = Rows.sorted(rows(random), spec.rightOrder());
          int blockSize = 1 + random.nextInt(9);
          Feed feed = Feed.of(left, blockSize);
          try (Workspace workspace = query(random)) {
            MergeJoin join = Joins.open(spec, feed, Feed.of(right, random), workspace);
            for (List<Object[]> block = join.next(); block != null; block = join.next()) {
              int lastBlockStart = (feed.rowsRead() - 1) / blockSize * blockSize;
              List<List<Object>> lastBlock =
                  left.subList(lastBlockStart, feed.rowsRead()).stream().map(List::of).toList();
              block.forEach(row -> assertTrue(lastBlock.contains(List.of(row[0], row[1]))));
            }
          }
        });
  }

  private List<Object[]> join(
      Random random, JoinSpec spec, List<Object[]> left, List<Object[]> right) {
    try (Workspace workspace = query(random)) {
      return Rows.drain(
          Joins.open(spec, Feed.of(left, random), Feed.of(right, random), workspace), 100);
    }
  }

  private Workspace query(Random random) {
    return server.query(
        "streamingSortedMailboxReceiveBlockSize", Seeds.oneOf(random, 1, 3, 100),
        "sortedJoinMemoryBytes", Seeds.oneOf(random, "0", "64M"));
  }

  private static JoinSpec anyJoin(Random random, JoinType type) {
    MergeOn mergeOn = Seeds.oneOf(random, MergeOn.values());
    return Seeds.oneOf(
        random,
        Joins.equi(type),
        Joins.within(type, 5, mergeOn),
        Joins.latest(type.padsLeftRows() ? JoinType.LEFT : JoinType.INNER, mergeOn));
  }

  /** Odd keys belong to another worker, so their rows are watermarks. */
  private static List<Object[]> rows(Random random) {
    return random
        .ints(random.nextInt(80), 0, 12)
        .mapToObj(
            key -> Arrays.copyOf(Rows.row(key, random.nextInt(50)), Joins.WIDTH + 2 * (key % 2)))
        .toList();
  }

  private static List<Object[]> real(List<Object[]> rows) {
    return rows.stream().filter(row -> row.length == Joins.WIDTH).toList();
  }
}
