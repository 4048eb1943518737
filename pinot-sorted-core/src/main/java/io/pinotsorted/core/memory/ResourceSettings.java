package io.pinotsorted.core.memory;

import io.pinotsorted.core.config.KnownKeys;
import io.pinotsorted.core.config.QueryOption;
import io.pinotsorted.core.config.ServerKey;
import io.pinotsorted.core.config.Syntax;
import io.pinotsorted.core.error.SortedError;
import java.util.Map;
import org.apache.pinot.spi.env.PinotConfiguration;

/** Budgets and block sizes: a server's defaults, or one query's choices over them. */
public record ResourceSettings(
    int blockSize, long memoryBytes, boolean spill, long spillBytes, Ceilings ceilings) {
  private static final Syntax<Integer> ROWS = Syntax.integer(1, Integer.MAX_VALUE);
  private static final int DEFAULT_BLOCK_SIZE = 10_000;
  private static final long DEFAULT_MEMORY_BYTES = 64L << 20;

  /** Most rows in a block that a merge or a merge join emits; 10000 by default. */
  public static final QueryOption<Integer> BLOCK_SIZE =
      new QueryOption<>("streamingSortedMailboxReceiveBlockSize", ROWS);

  /** Memory for all that one query holds, on each server. */
  public static final QueryOption<Long> MEMORY =
      new QueryOption<>("sortedMemoryBytes", Syntax.bytes());

  /** Whether rows past the memory budget go to disk, rather than fail the query. */
  public static final QueryOption<Boolean> SPILL = new QueryOption<>("sortedSpill", Syntax.flag());

  /** Disk that one query's spilled rows may take at once, on each server. */
  public static final QueryOption<Long> SPILL_BYTES =
      new QueryOption<>("sortedSpillBytes", Syntax.bytes());

  /** The ceiling of {@code streamingSortedMailboxReceiveBlockSize}. */
  public static final ServerKey<Integer> MAX_BLOCK_SIZE_KEY =
      new ServerKey<>("sorted.join.max.block.size", ROWS, 100_000);

  /** The default of {@code sortedMemoryBytes}. */
  public static final ServerKey<Long> MEMORY_KEY =
      new ServerKey<>("sorted.memory.bytes", Syntax.bytes(), DEFAULT_MEMORY_BYTES);

  /** The ceiling of {@code sortedMemoryBytes}. */
  public static final ServerKey<Long> MAX_MEMORY_KEY =
      new ServerKey<>("sorted.max.memory.bytes", Syntax.bytes(), 1L << 30);

  /** The default of {@code sortedSpill}; if it is false, no query can turn spilling on. */
  public static final ServerKey<Boolean> SPILL_KEY =
      new ServerKey<>("sorted.spill.enabled", Syntax.flag(), true);

  /** The default of {@code sortedSpillBytes}. */
  public static final ServerKey<Long> SPILL_BYTES_KEY =
      new ServerKey<>("sorted.spill.bytes", Syntax.bytes(), 4L << 30);

  /** The ceiling of {@code sortedSpillBytes}. */
  public static final ServerKey<Long> MAX_SPILL_BYTES_KEY =
      new ServerKey<>("sorted.max.spill.bytes", Syntax.bytes(), 16L << 30);

  /** What the server's operator lets a query ask for. */
  public record Ceilings(int blockSize, long memoryBytes, boolean spill, long spillBytes) {}

  /** Servers and readers all start here, so this is also where an unknown key stops them. */
  public static ResourceSettings ofServer(PinotConfiguration config) {
    KnownKeys.checkServer(config);
    Ceilings ceilings =
        new Ceilings(
            MAX_BLOCK_SIZE_KEY.read(config),
            MAX_MEMORY_KEY.read(config),
            SPILL_KEY.read(config),
            MAX_SPILL_BYTES_KEY.read(config));
    return new ResourceSettings(
        Math.min(DEFAULT_BLOCK_SIZE, ceilings.blockSize()),
        readWithin(MEMORY_KEY, MAX_MEMORY_KEY, config),
        ceilings.spill(),
        readWithin(SPILL_BYTES_KEY, MAX_SPILL_BYTES_KEY, config),
        ceilings);
  }

  /** For a broker, which does not know its servers' keys. */
  public static long memoryAskedFor(Map<String, String> options) {
    return MEMORY.read(options).orElse(DEFAULT_MEMORY_BYTES);
  }

  public ResourceSettings withQueryOptions(Map<String, String> options) {
    boolean spills = SPILL.read(options).orElse(spill);
    if (spills && !ceilings.spill()) {
      throw SortedError.SORTED_BAD_OPTION.exception(
          "%s is true, but this server does not spill (%s)"
              .formatted(SPILL.name(), SPILL_KEY.fullName()));
    }
    return new ResourceSettings(
        BLOCK_SIZE.within(
            BLOCK_SIZE.read(options).orElse(blockSize), MAX_BLOCK_SIZE_KEY, ceilings.blockSize()),
        MEMORY.within(
            MEMORY.read(options).orElse(memoryBytes), MAX_MEMORY_KEY, ceilings.memoryBytes()),
        spills,
        SPILL_BYTES.within(
            SPILL_BYTES.read(options).orElse(spillBytes),
            MAX_SPILL_BYTES_KEY,
            ceilings.spillBytes()),
        ceilings);
  }

  /** A lowered ceiling pulls the built-in default down with it, but not one that was set. */
  private static long readWithin(
      ServerKey<Long> key, ServerKey<Long> ceilingKey, PinotConfiguration config) {
    long value = key.read(config);
    long ceiling = ceilingKey.read(config);
    if (value > ceiling && key.isSetIn(config)) {
      throw SortedError.SORTED_BAD_CONFIG.exception(
          "%s is %d, but it must be at most %d (%s)"
              .formatted(key.fullName(), value, ceiling, ceilingKey.fullName()));
    }
    return Math.min(value, ceiling);
  }
}
