package io.pinotsorted.orderby.segment;

import io.pinotsorted.core.group.Arguments;
import io.pinotsorted.core.group.GroupSource;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.vector.NumberVector;
import io.pinotsorted.core.vector.Vector;
import io.pinotsorted.orderby.filter.DocSource;
import io.pinotsorted.orderby.filter.SegmentFilter;
import io.pinotsorted.orderby.read.BlockReader;
import io.pinotsorted.orderby.read.Positions;
import io.pinotsorted.orderby.read.RowsThatFit;
import io.pinotsorted.orderby.read.ValueReader;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntArrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.function.Supplier;
import org.apache.pinot.common.request.context.ExpressionContext;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.apache.pinot.core.common.BlockValSet;
import org.apache.pinot.segment.spi.ColumnMetadata;
import org.apache.pinot.segment.spi.ImmutableSegment;
import org.apache.pinot.segment.spi.IndexSegment;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.PeekableIntIterator;
import org.roaringbitmap.buffer.ImmutableRoaringBitmap;
import org.roaringbitmap.buffer.MutableRoaringBitmap;

/**
 * Reads the keys and arguments of a segment's rows. A row is its leading key, if the segment is
 * sorted on that, and then its document. Other keys are read as ranks, which hash and sort cheaply.
 */
final class SegmentRows implements GroupSource {
  private static final int FILTER_STEP = 8192;

  private final IndexSegment segment;
  private final SharedState shared;
  private final ValueReader[] keyReaders;
  private final int storedKey;
  private final boolean backwards;
  private final List<@Nullable SegmentFilter> filters;
  private final Map<SegmentFilter, ImmutableRoaringBitmap> matches = new HashMap<>();
  private final Map<ExpressionContext, ValueReader> valueReaders = new HashMap<>();
  private final Map<ExpressionContext, BlockReader> blockReaders = new HashMap<>();
  private final RowsThatFit fit = new RowsThatFit();
  private long entriesScanned;

  // Aggregates often share an argument, as a SUM and a MAX of one column do.
  private final Map<ExpressionContext, Vector> lastValues = new HashMap<>();
  private Batch lastRows = Batch.EMPTY;
  private int[] lastDocs = {};

  /**
   * @param storedKey the key that rows come with, or -1
   * @param filters the {@code FILTER} of each aggregate
   */
  SegmentRows(
      IndexSegment segment,
      SharedState shared,
      ValueReader[] keyReaders,
      int storedKey,
      boolean backwards,
      List<@Nullable SegmentFilter> filters) {
    this.segment = segment;
    this.shared = shared;
    this.keyReaders = keyReaders;
    this.storedKey = storedKey;
    this.backwards = backwards;
    this.filters = filters;
  }

  @Override
  public Batch keys(Batch rows) {
    return fit.read(
        rows.size(),
        shared.workspace().batchBytes(),
        (count, maxBytes) -> keys(rows.slice(0, count), maxBytes));
  }

  @Override
  public Arguments arguments(Batch batch, int aggregate) {
    SegmentFilter filter = filters.get(aggregate);
    if (filter == null) {
      return new DocArguments(
          () -> docsOf(batch), backwards ? Positions.backwards(batch.size()) : null, lastValues);
    }
    ImmutableRoaringBitmap matching = matches.computeIfAbsent(filter, this::readMatches);
    int[] all = docsOf(batch);
    int[] kept = positionsIn(matching, all);
    int[] docs = Arguments.pick(all, kept);
    return new DocArguments(
        () -> docs,
        backwards ? Arguments.pick(Positions.backwards(all.length), kept) : kept,
        new HashMap<>());
  }

  /** Of ascending documents, for aggregates with no {@code FILTER}. */
  Arguments argumentsOf(int[] docs) {
    return new DocArguments(() -> docs, null, new HashMap<>());
  }

  long entriesScanned() {
    return entriesScanned;
  }

  /** Lets go of what only the last rows needed. */
  void pause() {
    blockReaders.values().forEach(BlockReader::pause);
    lastValues.clear();
    lastRows = Batch.EMPTY;
    lastDocs = IntArrays.EMPTY_ARRAY;
  }

  void close() {
    valueReaders.values().forEach(ValueReader::close);
    blockReaders.values().forEach(BlockReader::close);
  }

  private @Nullable Batch keys(Batch rows, long maxBytes) {
    Vector[] keys = new Vector[keyReaders.length];
    for (int key = 0; key < keys.length; key++) {
      Vector values =
          key == storedKey
              ? rows.column(0)
              : keyReaders[key].readRanks(
                  docsOf(rows),
                  backwards ? Positions.backwards(rows.size()) : Positions.forwards(rows.size()),
                  maxBytes);
      if (values == null) {
        return null;
      }
      keys[key] = values;
    }
    return new Batch(keys, rows.size());
  }

  /** Ascending, as Pinot's readers need them. */
  @SuppressWarnings("ReferenceEquality")
  private int[] docsOf(Batch rows) {
    if (rows != lastRows) {
      lastRows = rows;
      lastValues.clear();
      lastDocs = ((NumberVector) rows.column(rows.width() - 1)).toInts(0, rows.size());
      if (backwards) {
        IntArrays.reverse(lastDocs);
      }
    }
    return lastDocs;
  }

  private static int[] positionsIn(ImmutableRoaringBitmap matching, int[] docs) {
    IntArrayList positions = new IntArrayList();
    PeekableIntIterator matches = matching.getIntIterator();
    for (int i = 0, next = -1; i < docs.length; i++) {
      if (next < docs[i]) {
        matches.advanceIfNeeded(docs[i]);
        next = matches.hasNext() ? matches.next() : Integer.MAX_VALUE;
      }
      if (next == docs[i]) {
        positions.add(i);
      }
    }
    return positions.toIntArray();
  }

  private ImmutableRoaringBitmap readMatches(SegmentFilter filter) {
    MutableRoaringBitmap all = new MutableRoaringBitmap();
    try (DocSource source = filter.matches(false)) {
      for (int[] docs = source.next(FILTER_STEP);
          docs.length > 0;
          docs = source.next(FILTER_STEP)) {
        shared.workspace().checkpoint();
        all.add(docs);
      }
      entriesScanned += source.entriesScanned();
    }
    return all;
  }

  private ValueReader valueReader(ExpressionContext argument) {
    return valueReaders.computeIfAbsent(
        argument, it -> ValueReader.of(it, segment, shared.query(), shared.caches()));
  }

  private final class DocArguments implements Arguments {
    private final Supplier<int[]> docs;
    private final int @Nullable [] rows;
    private final Map<ExpressionContext, Vector> known;

    DocArguments(
        Supplier<int[]> docs, int @Nullable [] rows, Map<ExpressionContext, Vector> known) {
      this.docs = docs;
      this.rows = rows;
      this.known = known;
    }

    @Override
    public int @Nullable [] rows() {
      return rows;
    }

    @Override
    public ColumnDataType typeOf(ExpressionContext argument) {
      return valueReader(argument).type();
    }

    @Override
    public Vector values(ExpressionContext argument) {
      int[] ids = docs.get();
      return known.computeIfAbsent(argument, it -> valueReader(it).read(ids));
    }

    @Override
    public OptionalInt longestInDictionary(ExpressionContext argument) {
      ColumnMetadata column =
          segment instanceof ImmutableSegment && argument.getIdentifier() != null
              ? segment.getSegmentMetadata().getColumnMetadataFor(argument.getIdentifier())
              : null;
      return column != null && column.hasDictionary()
          ? OptionalInt.of(column.getColumnMaxLength())
          : OptionalInt.empty();
    }

    @Override
    public BlockValSet block(ExpressionContext argument) {
      return blockReaders
          .computeIfAbsent(
              argument, it -> new BlockReader(it, segment, shared.query(), shared.caches()))
          .read(docs.get());
    }
  }
}
