package io.pinotsorted.cli.soak;

import io.pinotsorted.testkit.Seeds;
import io.pinotsorted.testkit.oracle.Page;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * One question, as the command and the oracle are asked it.
 *
 * @param oracleSql gives every row, in order, with no offset or limit
 */
record Trial(String sql, String oracleSql, Page page, int servers) {
  /** Where the two dialects differ, a generator writes {@code {ours|the oracle's}}. */
  private static final Pattern DIALECTS = Pattern.compile("\\{([^|}]*)\\|([^}]*)}");

  /**
   * Adds options, an order and a page to a query whose outputs are {@code c0}, {@code c1} and so
   * on.
   *
   * @param keys the expressions of the leading outputs, to order by
   */
  static Trial of(Random random, String select, String oracleSelect, List<String> keys) {
    List<String> ours = new ArrayList<>();
    List<String> theirs = new ArrayList<>();
    for (int i = 0; i < keys.size(); i++) {
      String direction = Seeds.pick(random, List.of("", "", " ASC", " DESC"));
      String nulls = Seeds.pick(random, List.of("", "", " NULLS FIRST", " NULLS LAST"));
      ours.add(Seeds.pick(random, List.of(keys.get(i), "c" + i, "" + (i + 1))) + direction + nulls);
      String pinotDefault = direction.equals(" DESC") ? " NULLS FIRST" : " NULLS LAST";
      theirs.add("c" + i + direction + (nulls.isEmpty() ? pinotDefault : nulls));
    }
    int limit = random.nextInt(3) == 0 ? random.nextInt(30) : Integer.MAX_VALUE;
    int offset = random.nextInt(5) == 0 ? random.nextInt(10) : 0;
    String page =
        (limit == Integer.MAX_VALUE ? "" : " LIMIT " + limit)
            + (offset == 0 ? "" : " OFFSET " + offset);
    return new Trial(
        DIALECTS.matcher(options(random) + select + orderBy(ours) + page).replaceAll("$1"),
        DIALECTS.matcher("SELECT * FROM (" + oracleSelect + ")" + orderBy(theirs)).replaceAll("$2"),
        new Page(0, keys.size(), offset, limit),
        1 + random.nextInt(3));
  }

  static String selectList(List<String> expressions) {
    return IntStream.range(0, expressions.size())
        .mapToObj(i -> expressions.get(i) + " AS c" + i)
        .collect(Collectors.joining(", "));
  }

  private static String orderBy(List<String> terms) {
    return terms.isEmpty() ? "" : " ORDER BY " + String.join(", ", terms);
  }

  private static String options(Random random) {
    StringBuilder options = new StringBuilder();
    for (String blockSize :
        List.of("sortedSelectionMergeBlockSize", "streamingSortedMailboxReceiveBlockSize")) {
      if (random.nextInt(3) > 0) {
        options.append("SET " + blockSize + "=" + Seeds.pick(random, List.of(1, 2, 3, 7)) + "; ");
      }
    }
    if (random.nextInt(4) == 0) {
      options.append("SET sortedMemoryBytes=" + Seeds.pick(random, List.of(1, 300, 2000)) + "; ");
    }
    return options.toString();
  }
}
