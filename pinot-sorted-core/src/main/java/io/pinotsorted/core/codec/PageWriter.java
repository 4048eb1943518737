package io.pinotsorted.core.codec;

import io.pinotsorted.core.hash.KeyTable;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.vector.DictionaryVector;
import io.pinotsorted.core.vector.NumberVector;
import io.pinotsorted.core.vector.ValueSize;
import io.pinotsorted.core.vector.ValueTally;
import io.pinotsorted.core.vector.Vector;
import it.unimi.dsi.fastutil.objects.Reference2IntOpenHashMap;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.commons.lang3.math.NumberUtils;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.apache.pinot.spi.utils.ByteArray;
import org.jspecify.annotations.Nullable;

/**
 * Encodes rows a column at a time. No page is stored beyond its process, but {@link Wire} sends
 * them.
 */
public final class PageWriter {
  /** From so many rows on, text that repeats is written once. */
  private static final int ROWS_FOR_REPEATS = 256;

  /** If nearly all of so many texts differ, the rest are not hashed. */
  private static final int SAMPLED_TEXTS = 4096;

  private static final int LARGEST_FIXED_VALUE = 1 + Long.BYTES;

  private ByteBuffer buffer = ByteBuffer.allocate(256).order(ByteOrder.LITTLE_ENDIAN);

  /** The page is the buffer's array up to its limit, until the next call. */
  public ByteBuffer write(Batch batch, int from, int to) {
    buffer.clear();
    return writeRows(batch.slice(from, to));
  }

  /** A page that starts with some single values. */
  ByteBuffer write(@Nullable Object[] header, Batch batch) {
    buffer.clear();

    writeValues(header);
    return writeRows(batch);
  }

  private ByteBuffer writeRows(Batch batch) {
    int size = batch.size();
    @Nullable PackedLongs[] forms = new PackedLongs[batch.isEmpty() ? 0 : batch.width()];
    int[] twins = new int[forms.length];
    Arrays.setAll(twins, column -> Batch.twinOf(column, List.of(batch)));
    int bytes = Integer.BYTES + forms.length;
    for (int column = 0; column < forms.length; column++) {
      if (twins[column] == column && batch.column(column) instanceof NumberVector numbers) {
        PackedLongs form = new PackedLongs(numbers.values(), size);
        forms[column] = form;
        bytes = Math.addExact(bytes, form.bytes() + Integer.BYTES);
      }
    }
    // A page of numbers then fills its array exactly, and is not copied again.
    room(bytes).putInt(size);
    for (int column = 0; column < forms.length; column++) {
      // A column that has an earlier one's values only says how far back that is.
      room(1).put((byte) (column - twins[column]));
      PackedLongs form = forms[column];
      if (form != null) {
        writeNumbers((NumberVector) batch.column(column), size, form);
      } else if (twins[column] == column) {
        writeObjects(batch.project(new int[] {column}));
      }
    }
    return buffer.flip();
  }

  /** How many values follow; if that is fewer than the rows, each row's id; and then the values. */
  private void writeObjects(Batch column) {
    if (column.column(0) instanceof DictionaryVector own
        && own.entries().capacity() < column.size() / 2
        && column.widestRow() < ValueTally.LARGE) {
      writeDictionary(own.entries(), own.ids());
      return;
    }
    int[] ids = textRepeats(column) ? new KeyTable(1).add(column) : idsOfLargeValues(column);
    writeDictionary(
        column.column(0).pick(KeyTable.firstRows(ids, 0, NumberUtils.max(ids) + 1)), ids);
  }

  private void writeDictionary(Vector entries, int[] ids) {
    room(Integer.BYTES).putInt(entries.capacity());
    if (entries.capacity() < ids.length) {
      PackedIds.write(
          ids, entries.capacity(), room(PackedIds.bytes(ids.length, entries.capacity())));
    }
    for (int id = 0; id < entries.capacity(); id++) {
      writeTagged(entries.get(id));
    }
  }

  private static boolean textRepeats(Batch column) {
    if (column.column(0).storedType() != ColumnDataType.STRING
        || column.size() < ROWS_FOR_REPEATS) {
      return false;
    }
    if (column.column(0) instanceof DictionaryVector || column.size() <= SAMPLED_TEXTS) {
      return true;
    }
    KeyTable sample = new KeyTable(1);
    sample.add(column.slice(0, SAMPLED_TEXTS));
    return sample.size() < SAMPLED_TEXTS - SAMPLED_TEXTS / 16;
  }

  /** A large value that rows share is written once, as it was counted once. */
  private static int[] idsOfLargeValues(Batch column) {
    Reference2IntOpenHashMap<Object> large = new Reference2IntOpenHashMap<>(0);
    Vector values = column.column(0);
    int[] ids = new int[column.size()];
    for (int row = 0, count = 0; row < ids.length; row++) {
      Object value = values.get(row);
      int next = count;
      ids[row] =
          ValueSize.of(value) < ValueTally.LARGE ? next : large.computeIfAbsent(value, it -> next);
      count += ids[row] == next ? 1 : 0;
    }
    return ids;
  }

  /** The values, then how many are null, then which. */
  private void writeNumbers(NumberVector numbers, int count, PackedLongs form) {
    form.write(room(form.bytes()));
    int countAt = room(Integer.BYTES).position();
    buffer.putInt(0);
    int nulls = 0;
    for (int row = 0; row < count && numbers.mayHoldNulls(); row++) {
      if (numbers.isNull(row)) {
        room(Integer.BYTES).putInt(row);
        nulls++;
      }
    }
    buffer.putInt(countAt, nulls);
  }

  private void writeValues(@Nullable Object[] values) {
    room(Integer.BYTES).putInt(values.length);
    for (Object value : values) {
      writeTagged(value);
    }
  }

  private void writeTagged(@Nullable Object value) {
    ValueTag tag = ValueTag.of(value);
    room(LARGEST_FIXED_VALUE).put(tag.code());
    if (value != null) {
      writeValue(tag, value);
    }
  }

  private void writeValue(ValueTag tag, Object value) {
    switch (tag) {
      case NULL -> {}
      case INT -> buffer.putInt((Integer) value);
      case LONG -> buffer.putLong((Long) value);
      case FLOAT -> buffer.putFloat((Float) value);
      case DOUBLE -> buffer.putDouble((Double) value);
      case BOOLEAN -> buffer.put((byte) ((Boolean) value ? 1 : 0));
      case STRING -> writeString((String) value);
      case BIG_DECIMAL -> {
        buffer.putInt(((BigDecimal) value).scale());
        writeBytes(((BigDecimal) value).unscaledValue().toByteArray());
      }
      case BIG_INTEGER -> writeBytes(((BigInteger) value).toByteArray());
      case BYTES -> writeBytes(((ByteArray) value).getBytes());
      case RAW_BYTES -> writeBytes((byte[]) value);
      case INTS -> array(((int[]) value).length, 4).asIntBuffer().put((int[]) value);
      case LONGS -> array(((long[]) value).length, 8).asLongBuffer().put((long[]) value);
      case FLOATS -> array(((float[]) value).length, 4).asFloatBuffer().put((float[]) value);
      case DOUBLES -> array(((double[]) value).length, 8).asDoubleBuffer().put((double[]) value);
      case STRINGS, BIG_DECIMALS, BYTES_ARRAY, RAW_BYTES_ARRAY, OBJECTS ->
          writeValues((Object[]) value);
      case LIST -> writeValues(((List<?>) value).toArray());
      case MAP -> {
        writeValues(((Map<?, ?>) value).keySet().toArray());
        writeValues(((Map<?, ?>) value).values().toArray());
      }
    }
  }

  /** Not UTF-8, which would replace a lone surrogate and so change the key. */
  private void writeString(String text) {
    int allBits = 0;
    for (int i = 0; i < text.length(); i++) {
      allBits |= text.charAt(i);
    }
    boolean wide = allBits > 0xFF;
    buffer.put((byte) (wide ? 1 : 0));
    if (wide) {
      array(text.length(), Character.BYTES).asCharBuffer().put(text);
    } else {
      writeBytes(text.getBytes(StandardCharsets.ISO_8859_1));
    }
  }

  private void writeBytes(byte[] value) {
    room(Integer.BYTES + value.length).putInt(value.length).put(value);
  }

  /** Writes a length, and sets aside the space for that many elements. */
  private ByteBuffer array(int length, int width) {
    room(Integer.BYTES).putInt(length);
    return elements(length, width);
  }

  private ByteBuffer elements(int length, int width) {
    int size = Math.multiplyExact(length, width);
    ByteBuffer elements = room(size).slice().order(buffer.order());
    buffer.position(buffer.position() + size);
    return elements;
  }

  private ByteBuffer room(int needed) {
    if (buffer.remaining() < needed) {
      int capacity = Math.max(2 * buffer.capacity(), Math.addExact(buffer.position(), needed));
      buffer = ByteBuffer.allocate(capacity).order(buffer.order()).put(buffer.flip());
    }
    return buffer;
  }
}
