package io.pinotsorted.orderby.read;

import io.pinotsorted.core.memory.CacheLease;
import io.pinotsorted.core.memory.TextDictionary;
import io.pinotsorted.core.order.KeyPrefix;
import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.core.stream.Gallop;
import io.pinotsorted.core.vector.NumberVector;
import io.pinotsorted.core.vector.ObjectVector;
import io.pinotsorted.core.vector.ValueSize;
import io.pinotsorted.core.vector.Vector;
import java.nio.IntBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.IntConsumer;
import java.util.function.Supplier;
import org.apache.commons.lang3.Validate;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.apache.pinot.core.query.request.context.QueryContext;
import org.apache.pinot.segment.spi.datasource.DataSource;
import org.apache.pinot.segment.spi.datasource.DataSourceMetadata;
import org.apache.pinot.segment.spi.index.IndexType;
import org.apache.pinot.segment.spi.index.StandardIndexes;
import org.apache.pinot.segment.spi.index.reader.Dictionary;
import org.apache.pinot.segment.spi.index.reader.ForwardIndexReader;
import org.apache.pinot.segment.spi.index.reader.ForwardIndexReaderContext;
import org.apache.pinot.segment.spi.index.reader.SortedIndexReader;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.apache.pinot.spi.utils.ByteArray;
import org.apache.pinot.spi.utils.Pairs.IntPair;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.PeekableIntIterator;
import org.roaringbitmap.buffer.ImmutableRoaringBitmap;

/** Reads a single-value column straight from its forward index. Threads may read at once. */
final class ColumnReader<C extends ForwardIndexReaderContext> implements ValueReader {
  /** Where a filter passes one document in so many, it is quicker to read the ids of all. */
  private static final int SPAN_FOR_EACH_DOC = 8;

  private static final int LONG_RUN = 64;

  // A data source's own getters look these up by name each time.
  private static final IndexType<?, Dictionary, ?> DICTIONARY = StandardIndexes.dictionary();
  private static final IndexType<?, ?, ?> FORWARD = StandardIndexes.forward();

  private final ForwardIndexReader<C> index;
  private final QueryContext query;
  private final ColumnDataType type;
  private final DataType storedType;
  private final @Nullable DictionaryDecoder decoder;
  private final boolean idsAreRanks;
  private final boolean docsAreIds;
  private final @Nullable ImmutableRoaringBitmap nulls;
  private final ChunkLease chunk;
  private final Supplier<TextDictionary> texts;

  /** Kept between reads. Each thread that is reading has one of its own. */
  private @Nullable C idleContext;

  /** A thread that has not seen it set only takes the lock once more. */
  private boolean needsNoContext;

  private volatile @Nullable IntBuffer storedRuns;
  private volatile boolean closed;

  private ColumnReader(
      DataSource column, ForwardIndexReader<C> index, QueryContext query, CacheLease budget) {
    DataSourceMetadata metadata = column.getDataSourceMetadata();
    this.index = index;
    this.query = query;

    this.type = ColumnDataType.fromDataType(metadata.getDataType(), true);
    this.storedType = metadata.getDataType().getStoredType();
    Dictionary dictionary = column.getIndex(DICTIONARY);
    this.chunk = new ChunkLease(dictionary == null ? List.of(column) : List.of(), budget);
    this.texts = () -> budget.textsOf(metadata.getFieldSpec().getName());
    this.decoder =
        dictionary == null
            ? null
            : storedType.isFixedWidth()
                ? new NumberDecoder(
                    dictionary,
                    storedType,
                    metadata.getNumDocs(),
                    index instanceof SortedIndexReader,
                    budget)
                : new ObjectDecoder(dictionary, storedType, metadata.getNumDocs(), texts, budget);
    this.idsAreRanks = dictionary != null && Ranks.areIdsOf(dictionary);
    this.docsAreIds =
        dictionary != null
            && index instanceof SortedIndexReader
            && dictionary.length() == metadata.getNumDocs();
    this.nulls = NullDocs.of(column, query);
  }

  /** Null if only Pinot's own projection can read the column. */
  static @Nullable ValueReader of(DataSource column, QueryContext query, CacheLease caches) {
    DataSourceMetadata metadata = column.getDataSourceMetadata();
    DataType storedType = metadata.getDataType().getStoredType();
    return metadata.isSingleValue()
            && storedType != DataType.UNKNOWN
            && SortKey.isComparable(storedType)
            && column.getIndex(FORWARD) instanceof ForwardIndexReader<?> index
        ? new ColumnReader<>(column, index, query, caches)
        : null;
  }

  @Override
  public ColumnDataType type() {
    return type;
  }

  @Override
  public long read(int[] docs, Vector into, int[] places, long maxBytes) {
    long bytes;
    if (decoder == null) {
      bytes = withContext(context -> readRaw(docs, into, places, maxBytes, context));
    } else if (into instanceof NumberVector numbers
        && Positions.areForwards(places)
        && copied(docs, docs.length, numbers, 0)) {
      bytes = 0;
    } else {
      bytes = decoder.decode(passingIds(docs, docs.length), docs.length, into, places, maxBytes);
    }
    forEachNull(docs, docs.length, i -> into.setNull(places[i]));
    return bytes;
  }

  @Override
  public boolean readsNumbers() {
    return decoder instanceof NumberDecoder && nulls == null;
  }

  @Override
  public void readNumbers(int[] docs, int count, NumberVector into, int at) {
    if (!copied(docs, count, into, at)) {
      ((NumberDecoder) Objects.requireNonNull(decoder))
          .decodeNumbers(
              passingIds(docs, count), count, into.values(), Positions.forwards(count), at);
    }
  }

  @Override
  public @Nullable TextDictionary sharedDictionary() {
    return sharedIds() != null ? texts.get() : null;
  }

  private int @Nullable [] sharedIds() {
    return decoder instanceof ObjectDecoder objects ? objects.sharedIds() : null;
  }

  @Override
  public void readSharedIds(int[] docs, int count, int[] into, int[] places, int at) {
    int[] shared = Objects.requireNonNull(sharedIds());
    int[] ids = passingIds(docs, count);
    for (int i = 0; i < count; i++) {
      into[at + places[i]] = shared[ids[i]];
    }
    forEachNull(docs, count, i -> into[at + places[i]] = TextDictionary.NULL);
  }

  @Override
  public @Nullable Vector readRanks(int[] docs, int[] places, long maxBytes) {
    if (!idsAreRanks) {
      return read(docs, places, maxBytes);
    }
    NumberVector ranks =
        NumberVector.ofInts(readIds(docs, docs.length, new int[docs.length]), places);
    forEachNull(docs, docs.length, i -> ranks.setNull(places[i]));
    return ranks;
  }

  @Override
  public SortKey rankKey(SortKey key) {
    return idsAreRanks
        ? new SortKey(key.column(), DataType.INT, key.ascending(), key.nullsLast())
        : key;
  }

  @Override
  public @Nullable Vector valuesOf(Vector ranks, int count, long maxBytes) {
    if (!idsAreRanks) {
      return ranks;
    }
    Vector values = Vector.allocate(type.getStoredType(), count);
    if (Objects.requireNonNull(decoder)
            .decode(
                ((NumberVector) ranks).toInts(0, count),
                count,
                values,
                Positions.forwards(count),
                maxBytes)
        > maxBytes) {
      return null;
    }
    for (int i = 0; i < count; i++) {
      if (ranks.isNull(i)) {
        values.setNull(i);
      }
    }
    return values;
  }

  @Override
  public long lastRankPrefix(SortKey key, @Nullable Object value) {
    if (!idsAreRanks || value == null) {
      return key.prefix(value);
    }
    return key.directed(Objects.requireNonNull(decoder).lastIdUpTo(key, value));
  }

  @Override
  public int[] prune(int[] docs, SortKey key, long last) {
    if (!idsAreRanks || nulls != null) {
      return docs;
    }
    int[] ids = readIds(docs, docs.length, new int[docs.length]);
    int kept = 0;
    for (int i = 0; i < ids.length; i++) {
      if (key.directed(ids[i]) <= last) {
        ids[kept++] = docs[i];
      }
    }
    return Arrays.copyOf(ids, kept);
  }

  @Override
  public int docsBefore(SortKey key, Object value, int known, int numDocs) {
    if (decoder == null) {
      Vector probe = Vector.allocate(type.getStoredType(), 1);
      int[] doc = new int[1];
      return withContext(
          context ->
              Gallop.endOfRun(
                  known,
                  numDocs,
                  turn -> {
                    doc[0] = key.ascending() ? turn : numDocs - 1 - turn;
                    readRaw(doc, probe, Positions.forwards(1), Long.MAX_VALUE, context);
                    return key.compare(probe.get(0), value) < 0;
                  }));
    }
    if (!(index instanceof SortedIndexReader<?> sorted)) {
      return known;
    }
    int first = decoder.lastIdUpTo(new SortKey(0, storedType, !key.ascending(), true), value);
    if (first < 0 || first == decoder.numValues()) {
      return numDocs;
    }
    IntPair docs = sorted.getDocIds(first);
    return key.ascending() ? docs.getLeft() : numDocs - 1 - docs.getRight();
  }

  private long readRaw(int[] docs, Vector into, int[] places, long maxBytes, C context) {
    if (into instanceof NumberVector numbers) {
      readRawNumbers(docs, numbers.values(), places, context);
      return 0;
    }
    return readRawObjects(docs, ((ObjectVector) into).values(), places, maxBytes, context);
  }

  /** Where no value repeats, consecutive documents have their values side by side. */
  private boolean copied(int[] docs, int count, NumberVector into, int at) {
    return docsAreIds
        && areLongRun(docs, count)
        && decoder instanceof NumberDecoder numbers
        && numbers.copyNumbers(docs[0], count, into.values(), at);
  }

  private static boolean areLongRun(int[] docs, int count) {
    return count >= LONG_RUN && docs[count - 1] - docs[0] == count - 1;
  }

  /** The array may be longer, and is good until this thread next reads. */
  private int[] passingIds(int[] docs, int count) {
    return docsAreIds ? docs : readIds(docs, count, ScratchIds.atLeast(count));
  }

  /** Returns {@code ids}. */
  private int[] readIds(int[] docs, int count, int[] ids) {
    if (docsAreIds) {
      System.arraycopy(docs, 0, ids, 0, count);
      return ids;
    }
    return withContext(
        context -> {
          int span = count < LONG_RUN ? 0 : docs[count - 1] - docs[0] + 1;
          IntBuffer runs =
              count >= LONG_RUN && span / SPAN_FOR_EACH_DOC < count ? storedRuns() : null;
          if (runs != null) {
            int firstId = index.getDictId(docs[0], context);
            int lastId = index.getDictId(docs[count - 1], context);
            int[] all = span == count ? ids : new int[span];
            expand(runs, docs[0], span, firstId, lastId, all);
            for (int i = 0; span != count && i < count; i++) {
              ids[i] = all[docs[i] - docs[0]];
            }
          } else {
            index.readDictIds(docs, count, ids, context);
          }
          return ids;
        });
  }

  private @Nullable IntBuffer storedRuns() {
    IntBuffer known = storedRuns;
    if (known == null) {
      known = StoredBuffers.runsOf(index);
      storedRuns = known;
    }
    return known;
  }

  /** The ids of consecutive documents, with no branch on where one id ends and the next starts. */
  private static void expand(
      IntBuffer runs, int firstDoc, int count, int firstId, int lastId, int[] ids) {
    Arrays.fill(ids, 0, count, 0);
    for (int id = firstId + 1; id <= lastId; id++) {
      ids[runs.get(2 * id) - firstDoc] = id;
    }
    for (int i = 0, id = firstId; i < count; i++) {
      id = Math.max(id, ids[i]);
      ids[i] = id;
    }
  }

  private void readRawNumbers(int[] docs, long[] into, int[] places, C reading) {
    for (int i = 0; i < docs.length; i++) {
      into[places[i]] =
          switch (storedType) {
            case INT -> index.getInt(docs[i], reading);
            case LONG -> index.getLong(docs[i], reading);
            case FLOAT -> KeyPrefix.ofDouble(index.getFloat(docs[i], reading));
            default -> KeyPrefix.ofDouble(index.getDouble(docs[i], reading));
          };
    }
  }

  private long readRawObjects(
      int[] docs, @Nullable Object[] into, int[] places, long maxBytes, C reading) {
    long bytes = 0;
    for (int i = 0; i < docs.length && bytes <= maxBytes; i++) {
      into[places[i]] =
          switch (storedType) {
            case STRING -> index.getString(docs[i], reading);
            case BYTES -> new ByteArray(index.getBytes(docs[i], reading));
            default -> index.getBigDecimal(docs[i], reading);
          };
      bytes += ValueSize.of(into[places[i]]);
    }
    return bytes;
  }

  /** Gives the position of each of the documents that is null. */
  private void forEachNull(int[] docs, int count, IntConsumer action) {
    if (nulls == null) {
      return;
    }
    PeekableIntIterator nullDocs = nulls.getIntIterator();
    int nextNull = -1;
    for (int i = 0; i < count; i++) {
      if (nextNull < docs[i]) {
        nullDocs.advanceIfNeeded(docs[i]);
        nextNull = nullDocs.hasNext() ? nullDocs.next() : Integer.MAX_VALUE;
      }
      if (nextNull == docs[i]) {
        action.accept(i);
      }
    }
  }

  @SuppressWarnings("NullAway") // A reader that needs no context takes null.
  private <T> T withContext(Function<C, T> read) {
    if (needsNoContext && !closed) {
      return read.apply(null);
    }
    C context = takeContext();
    try {
      return read.apply(context);
    } finally {
      if (context != null) {
        putBack(context);
      }
    }
  }

  /** Made on first use, since for a compressed column it holds a direct buffer. */
  @SuppressWarnings("NullAway") // A reader that needs no context gives null, and takes null back.
  private synchronized C takeContext() {
    Validate.validState(!closed, "The segment has been released");
    C context = idleContext != null ? idleContext : index.createContext(query.getQueryOptions());
    idleContext = null;
    needsNoContext = context == null;
    return context;
  }

  private synchronized void putBack(C context) {
    if (idleContext == null && !closed && chunk.tryHold()) {
      idleContext = context;
    } else {
      context.close();
    }
  }

  @Override
  public synchronized void close() {
    closed = true;
    if (decoder != null) {
      decoder.close();
    }
    chunk.release();
    if (idleContext != null) {
      idleContext.close();
      idleContext = null;
    }
  }
}
