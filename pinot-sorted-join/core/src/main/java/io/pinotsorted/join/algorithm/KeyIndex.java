package io.pinotsorted.join.algorithm;

import io.pinotsorted.core.memory.MemoryLease;
import io.pinotsorted.core.spill.RowBuffer;
import io.pinotsorted.core.stream.Batch;
import it.unimi.dsi.fastutil.HashCommon;
import java.util.ArrayList;
import java.util.List;

/**
 * Finds a {@link BuildBuffer}'s rows by key, newest first, in memory and on disk alike. Each row
 * links to the one before it in its hash bucket, so only the buckets' heads stay in memory, and
 * dropping old rows needs no upkeep: a chain ends where it leaves the buffer.
 *
 * <p>Beside a row's number, a link has a small Bloom filter of the keys from that row on. Most
 * searches for a key that the chain lacks therefore read no row.
 *
 * <p>Links on disk cannot be rewritten, so the table is never rehashed. A larger one takes the new
 * rows, and the old one is searched after it until its rows are gone.
 */
final class KeyIndex {
  static final long NONE = -1;

  private static final int FIRST_BUCKETS = 256;
  private static final int MAX_BUCKETS = 1 << 26;
  private static final int GROWTH = 8;
  private static final int FILTER_BITS = 20;
  private static final long FILTER_MASK = (1L << FILTER_BITS) - 1;
  private static final long END_OF_CHAIN = 0;

  /** The heads of the chains among the rows from {@code firstRow} up to the next table's. */
  private static final class Table {
    private final long firstRow;
    private final long[] heads;

    Table(long firstRow, int buckets) {
      this.firstRow = firstRow;
      this.heads = new long[buckets];
    }

    int bucket(int hash) {
      return (int) ((Integer.toUnsignedLong(hash) * heads.length) >>> Integer.SIZE);
    }
  }

  private final JoinContext context;
  private final KeyPairs keys;
  private final BuildBuffer rows;
  private final RowBuffer buffer;
  private final MemoryLease lease;
  private final long maxTableBytes;
  private final List<Table> tables = new ArrayList<>();
  private long nextGrowthCheck;

  KeyIndex(JoinContext context, BuildBuffer rows, RowBuffer buffer) {
    this.context = context;
    this.keys = context.keys;
    this.rows = rows;
    this.buffer = buffer;
    this.lease = new MemoryLease(context.workspace);
    this.maxTableBytes = context.workspace.memoryLimit() / 3;
  }

  /** Indexes the right row that is getting this number, and returns the link to keep with it. */
  long add(Batch batch, int row, long number) {
    if (number >= nextGrowthCheck || tables.isEmpty()) {
      maintain(number);
    }
    Table table = tables.get(tables.size() - 1);
    int hash = keys.hashRight(batch, row);
    int bucket = table.bucket(hash);
    long link = rowOf(table.heads[bucket]) < rows.first() ? END_OF_CHAIN : table.heads[bucket];
    table.heads[bucket] = (number << FILTER_BITS) | (link & FILTER_MASK) | filterOf(hash);
    return link;
  }

  /**
   * The number of the newest row with the key of one whose keys are the left ones of {@code pairs}.
   */
  long newestFor(KeyPairs pairs, Batch batch, int row) {
    return search(pairs, batch, row, tables.size(), END_OF_CHAIN);
  }

  /** The next older row than {@code current} with the left row's key. */
  long nextFor(Batch left, int leftRow, long current) {
    int table = tables.size() - 1;
    while (tables.get(table).firstRow > current) {
      table--;
    }
    return search(keys, left, leftRow, table, rows.link(current));
  }

  void close() {
    tables.clear();
    lease.releaseAll();
  }

  /** Follows a chain from {@code start}, and then those of the first {@code olderTables} tables. */
  private long search(KeyPairs pairs, Batch batch, int row, int olderTables, long start) {
    int hash = pairs.hashLeft(batch, row);
    long filter = filterOf(hash);
    long link = start;
    for (int older = olderTables - 1; ; older--) {
      for (;
          (link & filter) == filter && rowOf(link) >= rows.first();
          link = rows.link(rowOf(link))) {
        int held = rows.seek(rowOf(link));
        if (pairs.areEqual(batch, row, rows.batch(), held)) {
          return rowOf(link);
        }
        context.countWork();
      }
      if (older < 0) {
        return NONE;
      }
      Table table = tables.get(older);
      link = table.heads[table.bucket(hash)];
    }
  }

  private static long rowOf(long link) {
    return link >>> FILTER_BITS;
  }

  /** Two bits, from a second mixing, because the keys of one bucket share their high hash bits. */
  private static long filterOf(int hash) {
    int mixed = HashCommon.murmurHash3(hash);
    return (1L << (((mixed & 0xFFFF) * FILTER_BITS) >>> 16))
        | (1L << (((mixed >>> 16) * FILTER_BITS) >>> 16));
  }

  private void maintain(long nextRow) {
    nextGrowthCheck = nextRow + FIRST_BUCKETS;
    if (tables.isEmpty()) {
      tables.add(new Table(nextRow, FIRST_BUCKETS));
    }
    while (tables.size() > 1 && tables.get(1).firstRow <= rows.first()) {
      int buckets = tables.remove(0).heads.length;
      lease.release(buckets == FIRST_BUCKETS ? 0 : (long) Long.BYTES * buckets);
    }
    int buckets = tables.get(tables.size() - 1).heads.length;
    long affordable = Math.min(MAX_BUCKETS, maxTableBytes / Long.BYTES);
    int grown = (int) Math.min((long) GROWTH * buckets, affordable);
    if (rows.size() > buckets && grown >= 2 * buckets && takeMemory((long) Long.BYTES * grown)) {
      tables.add(new Table(nextRow, grown));
    }
  }

  /** Short chains are worth more than rows in memory. */
  private boolean takeMemory(long bytes) {
    return context.workspace.settings().spill()
        ? buffer.makeRoom(lease, bytes)
        : lease.tryHold(bytes);
  }
}
