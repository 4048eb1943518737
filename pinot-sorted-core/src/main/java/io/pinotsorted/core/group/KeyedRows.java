package io.pinotsorted.core.group;

import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.ForwardingStream;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.core.stream.OrderedStream;
import io.pinotsorted.core.vector.NumberVector;
import io.pinotsorted.core.vector.Vector;
import it.unimi.dsi.fastutil.longs.LongArrays;
import java.util.OptionalInt;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.pinot.common.request.context.ExpressionContext;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.apache.pinot.core.common.BlockValSet;
import org.jspecify.annotations.Nullable;

/**
 * Rows that can be sorted before they are grouped: each is its keys, its own columns and its
 * position. A segment reads arguments only in the sequence that it gave its rows in, and the
 * position restores that.
 */
final class KeyedRows extends ForwardingStream {
  private final GroupSource source;
  private final KeyOrder order;
  private Batch pending;
  private long position;

  /** {@code first} is followed by all of {@code rest}. {@code order} is theirs, over the keys. */
  KeyedRows(Batch first, OrderedStream rest, GroupSource source, KeyOrder order) {
    super(rest);
    this.pending = first;
    this.source = source;
    this.order = order;
  }

  @Override
  public KeyOrder order() {
    return order;
  }

  @Override
  public @Nullable Batch next() {
    Batch rows = pending.isEmpty() ? input.next() : pending;
    if (rows == null || rows.isEmpty()) {
      return rows;
    }
    Batch keys = source.keys(rows);
    int count = keys.size();
    pending = rows.slice(count, rows.size());
    long[] positions = LongStream.range(position, position + count).toArray();
    position += count;
    Batch given = rows.slice(0, count);
    return keys.beside(given)
        .withColumns(new NumberVector(ColumnDataType.LONG, positions))
        .withBound(given.bound());
  }

  /** Finds the keys and arguments of these rows, in whatever sequence they have been put. */
  GroupSource asSource(int numKeys) {
    return new GroupSource() {
      private Batch last = Batch.EMPTY;
      private Batch restored = Batch.EMPTY;
      private int[] sequence = {};

      @Override
      public Batch keys(Batch rows) {
        return rows.firstColumns(numKeys);
      }

      @Override
      @SuppressWarnings("ReferenceEquality")
      public Arguments arguments(Batch rows, int aggregate) {
        if (rows != last) {
          last = rows;
          long[] positions = ((NumberVector) rows.column(rows.width() - 1)).values();
          sequence = IntStream.range(0, rows.size()).toArray();
          LongArrays.radixSortIndirect(sequence, positions, 0, sequence.length, false);
          restored =
              rows.project(IntStream.range(numKeys, rows.width() - 1).toArray()).pick(sequence);
        }
        return new Resequenced(source.arguments(restored, aggregate), sequence);
      }
    };
  }

  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record Resequenced(Arguments restored, int[] sequence) implements Arguments {
    @Override
    public int[] rows() {
      int[] taken = restored.rows();
      return taken == null ? sequence : Arguments.pick(sequence, taken);
    }

    @Override
    public ColumnDataType typeOf(ExpressionContext argument) {
      return restored.typeOf(argument);
    }

    @Override
    public Vector values(ExpressionContext argument) {
      return restored.values(argument);
    }

    @Override
    public BlockValSet block(ExpressionContext argument) {
      return restored.block(argument);
    }

    @Override
    public OptionalInt longestInDictionary(ExpressionContext argument) {
      return restored.longestInDictionary(argument);
    }
  }
}
