package io.pinotsorted.core.group;

import io.pinotsorted.core.vector.ValueSize;
import java.util.OptionalInt;
import org.apache.pinot.core.common.BlockValSet;
import org.apache.pinot.segment.spi.AggregationFunctionType;
import org.apache.pinot.segment.spi.index.reader.Dictionary;
import org.apache.pinot.spi.data.FieldSpec.DataType;

/** Bounds the heap of a table of one function's states, from the values that it is to be given. */
final class StateGrowth {
  /** A bitmap of dictionary ids has a container for each 65,536 of them. */
  private static final int IDS_PER_CONTAINER = 1 << 16;

  private static final int CONTAINER_BYTES = 64;
  private static final int DECIMAL_BYTES = 128;

  /** How much larger than its bytes a stored sketch or shape may be, once it is read. */
  private static final int STORED_EXPANSION = 8;

  private final StateSize size;
  private final boolean keepsIds;
  private final boolean readsDigests;
  private long numValues;
  private long valueBytes;
  private long widestRow;
  private long dictionarySize;

  StateGrowth(AggregationFunctionType type, StateSize size) {
    this.size = size;
    this.keepsIds = type.name().startsWith("DISTINCT");
    this.readsDigests = type.name().contains("TDIGEST");
  }

  /** Counts the values of one argument, and returns their bytes. */
  long add(BlockValSet values, int count, OptionalInt longestInDictionary) {
    DataType type = values.getValueType().getStoredType();
    Dictionary dictionary = values.getDictionary();
    boolean stored = type == DataType.BYTES;
    boolean text = stored || (type == DataType.STRING && size.keepsText());
    dictionarySize = keepsIds && !stored && dictionary != null ? dictionary.length() : 0;
    if (!text && size.perValue() == 0 && dictionarySize == 0) {
      return 0;
    }
    long each = size.perValue() + (type == DataType.BIG_DECIMAL ? DECIMAL_BYTES : 0);
    // The dictionary's record spares decoding each row's text, which the function may never do.
    boolean recorded = text && !stored && longestInDictionary.isPresent();
    each += recorded ? StateSize.TEXT_OVERHEAD + longestInDictionary.getAsInt() : 0;
    long before = valueBytes;
    if (text && !recorded) {
      addTexts(values, count, stored, each);
    } else if (values.isSingleValue()) {
      numValues += count;
      valueBytes += count * each;
      widestRow = Math.max(widestRow, each);
    } else {
      int[] lengths = values.getNumMVEntries();
      for (int row = 0; row < count; row++) {
        addRow(lengths[row], lengths[row] * each);
      }
    }
    return valueBytes - before;
  }

  long bytes(int numGroups) {
    long grown = Math.min(valueBytes, numGroups * (size.most() + widestRow));
    long values = numValues;
    if (dictionarySize > 0 && values > 0) {
      values = Math.min(values, numGroups * dictionarySize);
      long containers = Math.min(values, numGroups * (dictionarySize / IDS_PER_CONTAINER + 1));
      grown =
          Math.min(grown, values * (valueBytes / numValues + 1))
              + values * Integer.BYTES
              + containers * CONTAINER_BYTES;
    }
    return numGroups * size.fixed() + grown + size.ofSketches(numGroups, values);
  }

  /** A stored sketch brings its own parameters, so the largest so far stands for those to come. */
  long bytesPerGroup() {
    return size.fixed() + (size.most() == 0 ? widestRow : 0);
  }

  /** The states have been given up. */
  void clear() {
    numValues = 0;
    valueBytes = 0;
  }

  private void addTexts(BlockValSet values, int count, boolean stored, long each) {
    Object[] rows =
        values.isSingleValue()
            ? (stored ? values.getBytesValuesSV() : values.getStringValuesSV())
            : (stored ? values.getBytesValuesMV() : values.getStringValuesMV());
    for (int row = 0; row < count; row++) {
      int length = rows[row] instanceof Object[] several ? several.length : 1;
      long bytes = ValueSize.of(rows[row]);
      if (rows[row] instanceof byte[] sketch && !(keepsIds && size.keepsText())) {
        bytes = readsDigests ? StateSize.ofStoredDigest(sketch) : expanded(bytes);
      }
      addRow(length, bytes + length * (each + ValueSize.SLOT * 2L));
    }
  }

  /** A sketch of fixed size is stored much as it is held. */
  private long expanded(long storedBytes) {
    return size.most() == 0 ? storedBytes : STORED_EXPANSION * storedBytes;
  }

  private void addRow(int length, long bytes) {
    numValues += length;
    valueBytes += bytes;
    widestRow = Math.max(widestRow, bytes);
  }
}
