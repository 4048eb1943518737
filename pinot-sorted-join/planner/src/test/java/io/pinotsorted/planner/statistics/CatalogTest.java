package io.pinotsorted.planner.statistics;

import static org.testng.Assert.assertEquals;

import io.pinotsorted.core.protocol.SegmentColumn;
import io.pinotsorted.testkit.Fake;
import io.pinotsorted.testkit.stream.Rows;
import io.pinotsorted.testkit.table.TestTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.commons.io.FileUtils;
import org.apache.pinot.common.config.provider.TableCache;
import org.apache.pinot.core.query.request.context.utils.QueryContextConverterUtils;
import org.apache.pinot.segment.local.indexsegment.immutable.ImmutableSegmentLoader;
import org.apache.pinot.segment.spi.ImmutableSegment;
import org.apache.pinot.spi.config.table.TableConfig;
import org.apache.pinot.spi.config.table.TableType;
import org.apache.pinot.spi.utils.ReadMode;
import org.apache.pinot.spi.utils.builder.TableConfigBuilder;
import org.testng.annotations.Test;

/** What a broker learns of real segments, and how long it waits to learn it. */
public class CatalogTest {
  private static final TableConfig CONFIG =
      new TableConfigBuilder(TableType.OFFLINE)
          .setTableName("t")
          .setSortedColumn("declared")
          .build();
  private static final Table SAMPLED =
      new Table(7, 1, 1, Map.of(), List.of(), false, Dimension.NONE);

  private final AtomicLong nanos = new AtomicLong();
  private final List<CompletableFuture<Optional<Table>>> asked = new ArrayList<>();

  @Test
  public void segmentsTellWhatIsReallySortedAndHowManyValuesThereAre() throws Exception {
    Random random = new Random(1);
    TestTable written = new TestTable("t_OFFLINE", "ts LONG, device INT, owner INT");
    for (int segment = 0; segment < 4; segment++) {
      long first = segment * 5_000L;
      written.sealed(
          5_000, row -> Rows.row(first + row, random.nextInt(50), random.nextInt(10_000)));
    }
    Path folder = written.write(Files.createTempDirectory("catalog"));
    List<SegmentColumn> sample = new ArrayList<>();
    for (String name : written.segmentNames()) {
      ImmutableSegment segment =
          ImmutableSegmentLoader.load(folder.resolve(name).toFile(), ReadMode.heap);
      sample.addAll(
          SegmentColumn.in(
              SegmentColumn.toBlock(
                      SegmentColumn.of(segment),
                      QueryContextConverterUtils.getQueryContext("SELECT * FROM t"))
                  .getDataTable()));
      segment.destroy();
    }
    FileUtils.deleteDirectory(folder.toFile());

    Table table = Table.sampled(sample, 4, 1);
    assertEquals(table.rows(), 20_000d);
    assertEquals(table.column("TS").sorted(), 1d);
    assertEquals(table.column("ts").spread(), 0.25, 0.01);
    assertEquals(table.column("ts").distinct(), 20_000d, 1);
    assertEquals(table.column("device").sorted(), 0d);
    assertEquals(table.column("device").distinct(), 50d, 1);
    // 20,000 draws from 10,000 give about so many, though each segment has under 4,000.
    assertEquals(table.column("owner").distinct(), 8_647d, 400);
  }

  @Test
  public void withNoAnswerItGoesByTheConfigAndWaitsOnlyOnce() {
    Catalog catalog = catalog();
    assertEquals(table(catalog).column("declared").sorted(), 1d);
    assertEquals(table(catalog).column("other").sorted(), 0d);
    asked.get(0).complete(Optional.of(SAMPLED));
    assertEquals(table(catalog).rows(), 7d);
    assertEquals(asked.size(), 1);
  }

  @Test
  public void itAsksAgainAfterAMinuteAndKeepsWhatItKnewUntilItKnowsBetter() {
    Catalog catalog = catalog();
    table(catalog);
    asked.get(0).complete(Optional.of(SAMPLED));
    nanos.addAndGet(TimeUnit.SECONDS.toNanos(61));
    assertEquals(table(catalog).rows(), 7d);
    asked.get(1).completeExceptionally(new IOException("A server is down"));
    assertEquals(table(catalog).rows(), 7d);
    nanos.addAndGet(TimeUnit.SECONDS.toNanos(61));
    table(catalog);
    asked
        .get(2)
        .complete(Optional.of(new Table(9, 1, 1, Map.of(), List.of(), false, Dimension.NONE)));
    assertEquals(table(catalog).rows(), 9d);
  }

  private static Table table(Catalog catalog) {
    return catalog.tables(List.of("t")).get("t");
  }

  private Catalog catalog() {
    asked.clear();
    TableCache configs =
        new Fake<>(TableCache.class)
            .on("getActualTableName", a -> a[0])
            .on("getTableConfig", a -> a[0].equals(CONFIG.getTableName()) ? CONFIG : null)
            .build();
    return new Catalog(
        configs,
        name -> {
          asked.add(new CompletableFuture<>());
          return asked.get(asked.size() - 1);
        },
        nanos::get);
  }
}
