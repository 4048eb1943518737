package io.pinotsorted.join.algorithm;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import io.pinotsorted.core.memory.Workspace;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.FilterStream;
import io.pinotsorted.join.spec.JoinSpec;
import io.pinotsorted.join.spec.JoinType;
import io.pinotsorted.join.spec.MergeOn;
import io.pinotsorted.join.spec.Residual;
import io.pinotsorted.join.spec.RowLimit;
import io.pinotsorted.testkit.Seeds;
import io.pinotsorted.testkit.stream.Feed;
import io.pinotsorted.testkit.stream.Rows;
import io.pinotsorted.testkit.stream.ServerFixture;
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
              join(random, spec, Feed.of(left, random), Feed.of(right, random)),
              join(random, spec, Feed.of(left, 1000), Feed.of(right, 1000)));
        });
  }

  @Test
  public void aSideWithNothingButWatermarksLetsTheOtherMoveOn() {
    for (MergeOn mergeOn : MergeOn.values()) {
      for (JoinSpec spec :
          List.of(
              Joins.equi(JoinType.INNER),
              Joins.within(JoinType.INNER, 5, mergeOn),
              Joins.latest(JoinType.INNER, mergeOn))) {
        for (boolean silentLeft : List.of(true, false)) {
          Feed rows = Joins.counting(100_000).in(silentLeft ? spec.rightOrder() : spec.leftOrder());
          // The bound stays at a sender's last row, which went to another worker.
          JoinInput silent =
              new JoinInput(
                  Rows.ints(2),
                  new FilterStream(
                      Joins.counting(50_000).in(spec.leftOrder()),
                      batch -> {
                        int next = (int) batch.column(0).get(0);
                        assertTrue(
                            next == 0 || rows.rowsRead() + rows.rowsSkipped() >= next - 200,
                            "stuck before " + next);
                        return Batch.EMPTY;
                      }));
          JoinInput other = new JoinInput(Rows.ints(2), rows);
          try (Workspace workspace = server.query()) {
            assertEquals(
                Rows.count(
                    new MergeJoin(
                        spec,
                        silentLeft ? silent : other,
                        silentLeft ? other : silent,
                        Residual.NONE,
                        RowLimit.NONE,
                        workspace)),
                0);
          }
        }
      }
    }
  }

  @Test
  public void aJoinThatFindsNothingSaysHowFarItHasCome() {
    Feed odd = Feed.generate(100_000, 100, i -> Rows.row(2 * i + 1, 0));
    Feed even = Feed.generate(100_000, 100, i -> Rows.row(2 * i, 0));
    try (Workspace workspace = server.query();
        MergeJoin join = Joins.open(Joins.equi(JoinType.INNER), odd, even, workspace)) {
      Batch batch = join.next();
      while ((int) batch.bound().get(0) < 1000) {
        batch = join.next();
        assertTrue(batch.isEmpty());
      }
      assertTrue(odd.rowsRead() <= 600);
    }
  }

  @Test
  public void aLeftBlocksOutputIsReturnedBeforeTheNextIsRead() {
    Seeds.forEach(
        300,
        random -> {
          JoinSpec spec = anyJoin(random, JoinType.LEFT);
          List<Object[]> left = Rows.sorted(rows(random), spec.leftOrder());
          List<Object[]> right = Rows.sorted(rows(random), spec.rightOrder());
          int blockSize = 1 + random.nextInt(9);
          Feed feed = Feed.of(left, blockSize);
          try (Workspace workspace = query(random)) {
            MergeJoin join = Joins.open(spec, feed, Feed.of(right, random), workspace);
            for (List<Object[]> block = Rows.nextRows(join);
                block != null;
                block = Rows.nextRows(join)) {
              int lastBlockStart = (feed.rowsRead() - 1) / blockSize * blockSize;
              List<List<Object>> lastBlock =
                  left.subList(lastBlockStart, feed.rowsRead()).stream().map(List::of).toList();
              block.forEach(row -> assertTrue(lastBlock.contains(List.of(row[0], row[1]))));
            }
          }
        });
  }

  private List<Object[]> join(Random random, JoinSpec spec, Feed left, Feed right) {
    try (Workspace workspace = query(random)) {
      return Rows.drain(Joins.open(spec, left, right, workspace), 100);
    }
  }

  private Workspace query(Random random) {
    return server.query(
        "streamingSortedMailboxReceiveBlockSize", Seeds.oneOf(random, 1, 3, 100),
        "sortedMemoryBytes", Seeds.oneOf(random, "0", "64M"));
  }

  private static JoinSpec anyJoin(Random random, JoinType type) {
    MergeOn mergeOn = Seeds.oneOf(random, MergeOn.values());
    return Seeds.oneOf(
        random,
        Joins.equi(type),
        Joins.within(type, 5, mergeOn),
        Joins.latest(type.padsLeftRows() ? JoinType.LEFT : JoinType.INNER, mergeOn));
  }

  private static List<Object[]> rows(Random random) {
    return random
        .ints(random.nextInt(80), 0, 12)
        .mapToObj(key -> Rows.row(key, random.nextInt(50)))
        .toList();
  }
}
