package io.pinotsorted.orderby.read;

import java.lang.reflect.Field;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import java.util.Map;
import java.util.function.Function;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.pinot.segment.local.io.util.FixedByteValueReaderWriter;
import org.apache.pinot.segment.local.segment.index.readers.BaseImmutableDictionary;
import org.apache.pinot.segment.local.segment.index.readers.DoubleDictionary;
import org.apache.pinot.segment.local.segment.index.readers.IntDictionary;
import org.apache.pinot.segment.local.segment.index.readers.LongDictionary;
import org.apache.pinot.segment.local.segment.index.readers.sorted.SortedIndexReaderImpl;
import org.apache.pinot.segment.spi.index.reader.Dictionary;
import org.apache.pinot.segment.spi.index.reader.ForwardIndexReader;
import org.apache.pinot.segment.spi.memory.PinotByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Views of the memory behind two of a sealed segment's readers. Pinot gives their values one call
 * at a time, which takes several times as long. A view is good for as long as its reader is.
 */
final class StoredBuffers {
  private static final Field DICTIONARY_READER =
      field(BaseImmutableDictionary.class, "_valueReader");
  private static final Field SORTED_READER = field(SortedIndexReaderImpl.class, "_reader");
  private static final Field BUFFER = field(FixedByteValueReaderWriter.class, "_dataBuffer");
  private static final Map<Class<?>, Function<ByteBuffer, Buffer>> VIEWS =
      Map.of(
          IntDictionary.class, ByteBuffer::asIntBuffer,
          LongDictionary.class, ByteBuffer::asLongBuffer,
          DoubleDictionary.class, ByteBuffer::asDoubleBuffer);

  private StoredBuffers() {}

  /** The INTs, LONGs or DOUBLEs by their ids. Null for any other kind of dictionary. */
  static @Nullable Buffer numbersOf(Dictionary dictionary) {
    Function<ByteBuffer, Buffer> view = VIEWS.get(dictionary.getClass());
    ByteBuffer bytes = view == null ? null : behind(DICTIONARY_READER, dictionary);
    return view == null || bytes == null ? null : view.apply(bytes);
  }

  /** Each id's first document and then its last. Null for any other kind of index. */
  static @Nullable IntBuffer runsOf(ForwardIndexReader<?> index) {
    ByteBuffer bytes =
        index.getClass() == SortedIndexReaderImpl.class ? behind(SORTED_READER, index) : null;
    return bytes == null ? null : bytes.asIntBuffer();
  }

  /** Any other kind of buffer may be too large for a view, or may copy itself to give one. */
  private static @Nullable ByteBuffer behind(Field readerField, Object owner) {
    try {
      return readerField.get(owner) instanceof FixedByteValueReaderWriter reader
              && BUFFER.get(reader) instanceof PinotByteBuffer buffer
          ? buffer.toDirectByteBuffer(0, (int) buffer.size())
          : null;
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
  }

  private static Field field(Class<?> owner, String name) {
    return FieldUtils.getDeclaredField(owner, name, true);
  }
}
