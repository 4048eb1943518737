package io.pinotsorted.cli.output;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import com.google.common.primitives.Ints;
import io.pinotsorted.cli.testing.DuckDbFiles;
import io.pinotsorted.cli.testing.WithFolder;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.BatchRows;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.testkit.Seeds;
import java.io.IOException;
import java.io.OutputStream;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.pinot.common.utils.DataSchema;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.apache.pinot.spi.utils.ByteArray;
import org.testng.annotations.Test;

/** The pages, dictionaries and statistics of Parquet files, as DuckDB reads them. */
public class RandomParquetTest extends WithFolder {
  /** {@code stored} makes the nth value, and {@code back} is DuckDB's way from that to n. */
  private record Kind(ColumnDataType type, IntFunction<Object> stored, String back) {}

  private static final List<Kind> KINDS =
      List.of(
          new Kind(ColumnDataType.INT, n -> n - 50, "c + 50"),
          new Kind(ColumnDataType.LONG, n -> (n - 50L) << 33, "c // 8589934592 + 50"),
          new Kind(ColumnDataType.FLOAT, n -> n / -4f, "(c * -4)::INT"),
          new Kind(ColumnDataType.DOUBLE, n -> n / 8d - 3, "((c + 3) * 8)::INT"),
          new Kind(ColumnDataType.TIMESTAMP, n -> (long) n, "epoch_ms(c)"),
          new Kind(ColumnDataType.BIG_DECIMAL, n -> BigDecimal.valueOf(-n, 1), "(c * -10)::INT"),
          new Kind(
              ColumnDataType.STRING, n -> "\u00e9".repeat(n % 40) + n, "ltrim(c, chr(233))::INT"),
          new Kind(
              ColumnDataType.BYTES,
              n -> new ByteArray(Ints.toByteArray(n)),
              "('0x' || hex(c))::INT"),
          new Kind(
              ColumnDataType.LONG_ARRAY,
              n -> n == 0 ? new long[0] : new long[] {7, n},
              "coalesce(c[2], len(c))"),
          new Kind(
              ColumnDataType.STRING_ARRAY,
              n -> new String[] {null, "" + n},
              "CASE WHEN c[1] IS NULL THEN c[2]::INT END"));

  @Test
  public void everyValueComesBackAndLiesWithinTheStatistics() {
    Seeds.forEach(40, this::check);
  }

  @Test
  public void booleansArePackedInTheirOrder() throws Exception {
    Kind flags = new Kind(ColumnDataType.BOOLEAN, n -> n % 3 == 0 ? 1 : 0, "");
    Path file = write(flags, List.of(IntStream.range(0, 77).boxed().toList()), false);
    assertEquals(
        DuckDbFiles.query(file, "SELECT COUNT(*) FROM f WHERE c = (n % 3 = 0)"), List.of("77"));
  }

  @Test
  public void onlyValuesThatRepeatGetADictionary() throws Exception {
    for (int distinct : List.of(10, 20_000)) {
      List<Integer> values = IntStream.range(0, 20_000).mapToObj(n -> n % distinct).toList();
      Path file = write(KINDS.get(6), List.of(values), false);
      assertEquals(
          DuckDbFiles.query(
              file,
              "SELECT contains(encodings, 'DICTIONARY') FROM parquet_metadata('%s') WHERE column_id = 1"
                  .formatted(file)),
          List.of(Boolean.toString(distinct == 10)));
    }
  }

  private void check(Random random) throws Exception {
    Kind kind = Seeds.pick(random, KINDS);
    List<List<Integer>> batches = new ArrayList<>();
    for (int i = random.nextInt(1, 6); i > 0; i--) {
      int distinct = Seeds.oneOf(random, 1, 2, 300, 5000, 1_000_000);
      double nulls = Seeds.oneOf(random, 0d, 0d, 0.3, 1d);
      List<Integer> values = new ArrayList<>();
      for (int row = Seeds.oneOf(random, 1, 33, 8192, 30_001); row > 0; row--) {
        values.add(random.nextDouble() < nulls ? null : random.nextInt(distinct));
      }
      batches.add(values);
    }
    Path file = write(kind, batches, random.nextBoolean());
    int rows = batches.stream().mapToInt(List::size).sum();
    assertEquals(
        DuckDbFiles.query(
            file,
            "SELECT COUNT(*), COUNT(*) FILTER (n IS NOT DISTINCT FROM %s) FROM f"
                .formatted(kind.back())),
        List.of(rows + "|" + rows),
        kind.type().name());
    if (!kind.type().isArray()) {
      // DuckDB's readers trust these when they skip a row group.
      List<String> wrong =
          DuckDbFiles.query(
              file,
              """
              SELECT * FROM parquet_metadata('%s') WHERE column_id = 1 AND NOT (
                stats_null_count = (SELECT COUNT(*) - COUNT(c) FROM f)
                AND TRY(cast_to_type(stats_min_value, (SELECT MIN(c) FROM f))) IS NOT DISTINCT FROM (SELECT MIN(c) FROM f)
                AND TRY(cast_to_type(stats_max_value, (SELECT MIN(c) FROM f))) IS NOT DISTINCT FROM (SELECT MAX(c) FROM f))"""
                  .formatted(file));
      assertTrue(wrong.isEmpty(), wrong.toString());
    }
  }

  private Path write(Kind kind, List<List<Integer>> batches, boolean asDictionaries)
      throws IOException {
    DataSchema schema =
        new DataSchema(
            new String[] {"n", "c"}, new ColumnDataType[] {ColumnDataType.INT, kind.type()});
    Path file = newFolder().resolve("f.parquet");
    try (OutputStream out = Files.newOutputStream(file);
        BatchWriter writer = Encoding.of(Format.PARQUET).open(schema, KeyOrder.NONE, out)) {
      for (List<Integer> values : batches) {
        List<Integer> entries = asDictionaries ? values.stream().distinct().toList() : values;
        Batch batch =
            BatchRows.toBatch(
                entries.stream()
                    .map(n -> new Object[] {n, n == null ? null : kind.stored().apply(n)})
                    .toList(),
                schema.getStoredColumnDataTypes());
        Map<Integer, Integer> ids = new HashMap<>();
        entries.forEach(n -> ids.putIfAbsent(n, ids.size()));
        writer.write(
            asDictionaries ? batch.pick(values.stream().mapToInt(ids::get).toArray()) : batch);
      }
      writer.finish();
    }
    return file;
  }
}
