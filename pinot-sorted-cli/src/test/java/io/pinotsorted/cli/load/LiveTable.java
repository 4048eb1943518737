package io.pinotsorted.cli.load;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;

import io.pinotsorted.cli.embedded.EmbeddedServer;
import io.pinotsorted.client.catalog.Route;
import io.pinotsorted.client.catalog.Table;
import io.pinotsorted.testkit.table.ConsumingSegments;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import org.apache.pinot.segment.local.upsert.PartitionUpsertMetadataManager;
import org.apache.pinot.segment.spi.ImmutableSegment;
import org.apache.pinot.segment.spi.MutableSegment;
import org.jspecify.annotations.Nullable;

/** A table that changes while it is served, with the {@link History} of those changes. */
final class LiveTable {
  private static final int SEALED_SLOTS = 5;
  private static final int EDITIONS = 2;
  private static final int MOST_UPSERT_SLOTS = 8;
  private static final int ROWS_A_CHANGE = 40;

  private final String name;
  private final List<EmbeddedServer> servers;
  private final Segments segments;
  private final @Nullable PartitionUpsertMetadataManager upserts;
  private final History history;
  private final List<Segments.Sealed> shelf = new ArrayList<>();
  private MutableSegment consuming;
  private int consumingSlot = SEALED_SLOTS;
  private int consumingEdition;

  private LiveTable(
      String name, List<EmbeddedServer> servers, Segments segments, boolean upsert, long seed)
      throws Exception {
    this.name = name;
    this.servers = servers;
    this.segments = segments;
    upserts = upsert ? segments.upsertManager() : null;
    history = new History(upsert);
    SplittableRandom random = new SplittableRandom(seed);
    for (int edition = 0; edition < (upsert ? 1 : EDITIONS); edition++) {
      for (int slot = 0; slot < SEALED_SLOTS; slot++) {
        shelf.add(segments.write(random, slot, edition));
      }
    }
    for (Segments.Sealed sealed : shelf.subList(0, SEALED_SLOTS)) {
      serve(sealed);
    }
    startConsuming();
  }

  /** Its segments are spread over the servers, and are added, replaced and dropped. */
  static LiveTable plain(List<EmbeddedServer> servers, Segments segments, long seed)
      throws Exception {
    return new LiveTable("plain", servers, segments, false, seed);
  }

  /** The rows that it ingests overwrite older ones. */
  static LiveTable upsert(EmbeddedServer server, Segments segments, long seed) throws Exception {
    return new LiveTable("upserts", List.of(server), segments, true, seed);
  }

  String name() {
    return name;
  }

  synchronized History.Start start() {
    return history.start();
  }

  synchronized Map<Integer, List<History.View>> since(History.Start start) {
    return history.since(start);
  }

  /** Where the reader is to find the segments. */
  Table routed(History.Start start) {
    List<Route> routes = new ArrayList<>();
    start.slots().stream()
        .collect(groupingBy(this::serverOf, mapping(Segments::name, toList())))
        .forEach(
            (server, names) ->
                routes.add(
                    new Route(server.address(), EmbeddedServer.typedName(name), names, null)));
    return new Table(name, Row.SCHEMA, Set.of("ts"), routes);
  }

  synchronized void change(SplittableRandom random) throws Exception {
    int dice = upserts == null ? random.nextInt(40) : -1;
    if (dice == 0) {
      int slot = random.nextInt(SEALED_SLOTS);
      serverOf(slot).dropSegment(name, Segments.name(slot));
      history.drop(slot);
    } else if (dice > 0 && dice < 10) {
      serve(shelf.get(random.nextInt(shelf.size())));
    } else {
      ingest(random);
    }
  }

  private void serve(Segments.Sealed sealed) throws Exception {
    int slot = sealed.rows().get(0).slot();
    ImmutableSegment segment = sealed.load();
    if (upserts != null) {
      upserts.addSegment(segment);
    }
    serverOf(slot).addSegment(name, segment);
    history.replace(slot, sealed.rows());
  }

  private void ingest(SplittableRandom random) throws Exception {
    if (consuming.getNumDocsIndexed() + ROWS_A_CHANGE > Segments.CONSUMING_ROWS) {
      if (upserts == null) {
        consumingEdition = (consumingEdition + 1) % 1000;
      } else if (consumingSlot + 1 < MOST_UPSERT_SLOTS) {
        consumingSlot++;
      } else {
        return;
      }
      startConsuming();
    }
    for (int i = 0; i < ROWS_A_CHANGE; i++) {
      // Late rows fall outside the bounds that a running query may have read.
      Long ts = random.nextInt(100) == 0 ? null : random.nextLong(-100, Row.TIME_RANGE + 100);
      Row row =
          Row.random(random, ts, consumingSlot, consumingEdition, consuming.getNumDocsIndexed());
      ConsumingSegments.ingest(consuming, Row.SCHEMA, Row.COLUMNS, row.values());
      history.append(row);
    }
  }

  private void startConsuming() throws Exception {
    consuming = segments.consuming(consumingSlot, upserts);
    serverOf(consumingSlot).addSegment(name, consuming);
    history.replace(consumingSlot, List.of());
  }

  private EmbeddedServer serverOf(int slot) {
    return servers.get(slot % servers.size());
  }
}
