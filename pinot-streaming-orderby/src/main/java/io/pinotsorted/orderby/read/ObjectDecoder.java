package io.pinotsorted.orderby.read;

import io.pinotsorted.core.memory.CacheLease;
import io.pinotsorted.core.memory.TextDictionary;
import io.pinotsorted.core.vector.ObjectVector;
import io.pinotsorted.core.vector.ValueSize;
import io.pinotsorted.core.vector.Vector;
import java.util.function.Supplier;
import org.apache.pinot.segment.spi.index.reader.Dictionary;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.jspecify.annotations.Nullable;

/** Decodes texts, bytes and decimals. Texts may come to share one dictionary for the query. */
final class ObjectDecoder extends DictionaryDecoder {
  private static final int SHORT_VALUE_BYTES = 256;

  /** After so many reads for each text, few are left that have not been decoded. */
  private static final int DECODES_FOR_SHARING = 3;

  private final Supplier<TextDictionary> texts;
  private boolean mayShare;
  private @Nullable Object @Nullable [] cache;
  private @Nullable Sharing sharing;
  private volatile int @Nullable [] sharedIds;
  private long decodesUntilCache;
  private long decodesUntilShared;
  private long widest;

  /** The ids in the query's dictionary of the texts that have been cached. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record Sharing(TextDictionary texts, int[] ids) {}

  ObjectDecoder(
      Dictionary dictionary,
      DataType storedType,
      int numDocs,
      Supplier<TextDictionary> texts,
      CacheLease budget) {
    super(dictionary, budget);
    this.texts = texts;
    this.decodesUntilCache = decodesBeforeCache(dictionary, numDocs);
    this.mayShare =
        storedType == DataType.STRING
            && dictionary.length() <= TextDictionary.MOST_TEXTS
            && dictionary.isSorted();
    this.decodesUntilShared = (long) DECODES_FOR_SHARING * dictionary.length();
  }

  /** For each of its ids, the one in the query's dictionary. Null until that has come to pay. */
  int @Nullable [] sharedIds() {
    return sharedIds;
  }

  @Override
  long decode(int[] ids, int count, Vector into, int[] places, long maxBytes) {
    return decodeObjects(ids, count, ((ObjectVector) into).values(), places, maxBytes);
  }

  private synchronized long decodeObjects(
      int[] ids, int count, @Nullable Object[] into, int[] places, long maxBytes) {
    decodesUntilShared -= count;
    decodesUntilCache -= count;
    if (cache == null && decodesUntilCache < 0 && reserve(4L * dictionary.length())) {
      cache = new Object[dictionary.length()];
    }
    // Under a limit, the query must first show that it reads on.
    if (mayShare && cache != null && (budget.servesWholeScan() || decodesUntilShared < 0)) {
      mayShare = false;
      if (reserve((long) Integer.BYTES * dictionary.length())) {
        sharing = new Sharing(texts.get(), new int[dictionary.length()]);
      }
    }
    if (decodesUntilShared < 0 && sharedIds == null) {
      shareTheRest();
    }
    @Nullable Object[] known = cache;
    long bytes = 0;
    for (int i = 0; i < count && bytes <= maxBytes; i++) {
      Object value = known == null ? null : known[ids[i]];
      if (value == null) {
        value = i > 0 && ids[i] == ids[i - 1] ? into[places[i - 1]] : decodeAndKeep(ids[i]);
      }
      into[places[i]] = value;
      // To ask a cached value its length would be a cache miss, so short ones count as the longest.
      bytes += widest <= SHORT_VALUE_BYTES ? widest : ValueSize.of(value);
    }
    return bytes;
  }

  private void shareTheRest() {
    for (int id = 0; sharing != null && id < dictionary.length(); id++) {
      if (sharing.ids[id] == TextDictionary.NULL) {
        decodeAndKeep(id);
      }
    }
    sharedIds = sharing == null ? null : sharing.ids;
  }

  private Object decodeAndKeep(int id) {
    Object value = dictionary.getInternal(id);
    long bytes = ValueSize.of(value);
    widest = Math.max(widest, bytes);
    if (cache == null) {
      return value;
    }
    if (sharing != null) {
      // Looked up now, while the text is still in the processor's cache.
      TextDictionary.Entry entry = sharing.texts.entryOf((String) value);
      if (entry != null) {
        sharing.ids[id] = entry.id();
        cache[id] = entry.text();
        return entry.text();
      }
      sharing = null;
    }
    if (reserve(bytes)) {
      cache[id] = value;
    }
    return value;
  }

  @Override
  void dropCaches() {
    sharing = null;
    sharedIds = null;
    cache = null;
  }
}
