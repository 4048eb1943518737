package io.pinotsorted.cli.load;

import static org.testng.Assert.assertEquals;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import com.google.common.collect.Multisets;
import java.util.Comparator;
import java.util.List;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Self joins that hold rows in a key group, a time window and a sort, with a nested-loop oracle.
 */
enum Join {
  KEY_GROUPS("a.val = b.val", (a, b) -> a.val() == b.val()),
  WINDOWS(
      "b.ts BETWEEN a.ts - 50 AND a.ts + 50",
      (a, b) -> a.ts() != null && b.ts() != null && Math.abs(a.ts() - b.ts()) <= 50),
  SORT(WINDOWS.condition, WINDOWS.matches);

  private static final int LEFT_KEYS = 100;

  private final String condition;
  private final BiPredicate<Row, Row> matches;

  record Pair(long left, long right, @Nullable Long ts, String note) {}

  Join(String condition, BiPredicate<Row, Row> matches) {
    this.condition = condition;
    this.matches = matches;
  }

  String sql(String table) {
    return ("SELECT /*+ joinOptions(join_strategy='sorted') */ a.id, b.id AS other, b.ts, b.note"
            + " FROM %s a JOIN %s b ON %s WHERE a.pk < %d%s")
        .formatted(table, table, condition, LEFT_KEYS, this == SORT ? " ORDER BY b.ts" : "");
  }

  Multiset<Pair> answer(List<Row> rows) {
    Multiset<Pair> pairs = HashMultiset.create();
    for (Row a : rows.stream().filter(row -> row.pk() < LEFT_KEYS).toList()) {
      rows.stream()
          .filter(b -> matches.test(a, b))
          .forEach(b -> pairs.add(new Pair(a.id(), b.id(), b.ts(), b.note())));
    }
    return pairs;
  }

  /**
   * Fails unless the pairs are the answer or, if the query did not {@code complete}, part of it.
   */
  void check(List<Pair> pairs, boolean complete, Multiset<Pair> answer) {
    assertEquals(Multisets.difference(HashMultiset.create(pairs), answer).size(), 0, "wrong rows");
    if (complete) {
      assertEquals(pairs.size(), answer.size(), "rows");
    }
    if (this == SORT) {
      assertEquals(pairs, pairs.stream().sorted(Comparator.comparing(Pair::ts)).toList());
    }
  }
}
