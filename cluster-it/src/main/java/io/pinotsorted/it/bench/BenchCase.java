package io.pinotsorted.it.bench;

import java.util.List;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One query, as Pinot runs it and as the plugin does.
 *
 * @param rows how many rows of each table the query covers
 * @param stockSql null where Pinot's plan would take minutes
 * @param target the speed-up aimed at, or 0 for none
 * @param answer works out the right answer, and gives a test for it
 */
record BenchCase(
    String name,
    int rows,
    List<BenchTable> tables,
    @Nullable String stockSql,
    String sortedSql,
    int target,
    Supplier<Predicate<List<List<@Nullable Object>>>> answer) {

  BenchCase aimingAt(int speedUp) {
    return new BenchCase(name, rows, tables, stockSql, sortedSql, speedUp, answer);
  }

  BenchCase withoutStock() {
    return new BenchCase(name, rows, tables, null, sortedSql, 0, answer);
  }
}
