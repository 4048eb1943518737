package io.pinotsorted.core.group;

import com.clearspring.analytics.stream.cardinality.HyperLogLog;
import com.tdunning.math.stats.TDigest;
import it.unimi.dsi.fastutil.doubles.DoubleArrayList;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.nio.ByteBuffer;
import java.util.List;
import org.apache.pinot.core.common.ObjectSerDeUtils.ObjectType;
import org.apache.pinot.segment.local.customobject.ThetaSketchAccumulator;
import org.roaringbitmap.RoaringBitmap;

/**
 * Bounds the heap of one group's state in one of Pinot's functions, before that state exists.
 *
 * @param fixed what a state takes at once, whatever it is given
 * @param perValue what each value may add, apart from its text
 * @param most the most that values add to one state, apart from the largest of them
 * @param keepsText whether it keeps the text that it is given, and does not just hash it
 * @param sketch what a state may turn into once it has more than {@code sketchAfter} values
 */
record StateSize(
    long fixed, long perValue, long most, boolean keepsText, long sketch, long sketchAfter) {
  /** More than any heap, and yet safe to multiply by a number of groups. */
  static final long UNBOUNDED = 1L << 31;

  /** The objects around a small state's numbers, or around its serialised form. */
  static final int OVERHEAD = 96;

  /** A text's objects and its slot in a set. */
  static final int TEXT_OVERHEAD = 72;

  private static final int DIGEST_BYTES_PER_COMPRESSION = 136;
  private static final int DIGEST_OVERHEAD = 512;
  private static final int DIGEST_VERBOSE_ENCODING = 1;
  private static final int DIGEST_COMPRESSION_AT = Integer.BYTES + 2 * Double.BYTES;
  private static final int MOST_CONTAINER_BYTES = 4 << 20;
  private static final byte INT_ID_SET = 1;
  private static final byte BLOOM_ID_SET = 3;

  private static final ObjectType[] TYPES = new ObjectType[Byte.MAX_VALUE];

  static {
    for (ObjectType type : ObjectType.values()) {
      TYPES[type.getValue()] = type;
    }
  }

  static StateSize fixed(long bytes) {
    return growing(bytes, 0, 0);
  }

  static StateSize growing(long fixed, long perValue, long most) {
    return new StateSize(
        Math.min(OVERHEAD + fixed, UNBOUNDED), perValue, Math.min(most, UNBOUNDED), false, 0, 0);
  }

  /** A t-digest allocates all of its buffers at once, however few values it has. */
  static long ofDigest(double compression) {
    return (long)
        Math.min(UNBOUNDED, DIGEST_OVERHEAD + DIGEST_BYTES_PER_COMPRESSION * Math.abs(compression));
  }

  /** Of a t-digest that has been serialised, which says its own compression. */
  static long ofStoredDigest(byte[] bytes) {
    ByteBuffer header = ByteBuffer.wrap(bytes);
    if (bytes.length < DIGEST_COMPRESSION_AT + Double.BYTES) {
      return 0;
    }
    return ofDigest(
        header.getInt(0) == DIGEST_VERBOSE_ENCODING
            ? header.getDouble(DIGEST_COMPRESSION_AT)
            : header.getFloat(DIGEST_COMPRESSION_AT));
  }

  StateSize keepingText() {
    return new StateSize(fixed, perValue, most, true, sketch, sketchAfter);
  }

  StateSize becoming(long bytes, long afterValues) {
    return new StateSize(fixed, perValue, most, keepsText, Math.min(bytes, UNBOUNDED), afterValues);
  }

  /** Of the sketches that so many groups, with so many values in all, may have turned into. */
  long ofSketches(long groups, long values) {
    return sketch * Math.min(groups, values / (sketchAfter + 1));
  }

  /** Of a partial result once it is read back. Its last four bytes are its type. */
  long ofPartial(byte[] partial) {
    long heap = typeOf(partial) == ObjectType.TDigest ? ofStoredDigest(partial) : 0;
    return Math.max(heap, ofMerged(growthBy(partial), partial.length));
  }

  /** Of the state that partial results make, from the sums of their growth and their lengths. */
  long ofMerged(long growth, long length) {
    // No value is written in fewer bytes than an int.
    return fixed + Math.max(growth, ofSketches(1, length / Integer.BYTES));
  }

  /** The most that a partial result adds to the state that it is merged into. */
  long growthBy(byte[] partial) {
    long length = partial.length;
    return switch (typeOf(partial)) {
      case AvgPair, MinMaxRangePair, CovarianceTuple, VarianceTuple, PinotFourthMoment -> 0;
      case HyperLogLog, UltraLogLog, TDigest -> Math.max(0, length - fixed);
      case StringSet, BytesSet, StringArrayList, OrderedStringSet ->
          length + (long) TEXT_OVERHEAD * ByteBuffer.wrap(partial).getInt(0);
      case DoubleArrayList, IntArrayList, LongArrayList, FloatArrayList -> 2 * length;
      case IntSet, LongSet, FloatSet, DoubleSet -> 3 * length;
      case RoaringBitmap -> ofBitmap(length);
      case IdSet ->
          switch (partial[0]) {
            case INT_ID_SET -> ofBitmap(length);
            case BLOOM_ID_SET -> length;
            default -> 12 * length;
          };
      case FrequentStringsSketch, TupleIntSketchAccumulator, ThetaSketchAccumulator, List ->
          8 * length;
      // It is compressed to under a byte a value, and a union may expand it to a matrix.
      case CpcSketchAccumulator -> Math.min(most, 2 * perValue * length);
      default -> 4 * length;
    };
  }

  /** A container with one value is many times its bytes, but there are only so many containers. */
  private static long ofBitmap(long length) {
    return 2 * length + Math.min(6 * length, MOST_CONTAINER_BYTES);
  }

  private static ObjectType typeOf(byte[] partial) {
    return TYPES[partial[partial.length - 1]];
  }
}
