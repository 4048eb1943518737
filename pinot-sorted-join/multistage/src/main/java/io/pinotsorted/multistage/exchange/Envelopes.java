package io.pinotsorted.multistage.exchange;

import static java.util.Objects.requireNonNull;

import io.pinotsorted.core.codec.Wire;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.planner.tree.Operator;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.pinot.common.utils.DataSchema;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.apache.pinot.query.planner.partitioning.KeySelector;
import org.apache.pinot.query.planner.partitioning.KeySelectorFactory;
import org.apache.pinot.query.runtime.blocks.MseBlock;
import org.apache.pinot.query.runtime.blocks.RowHeapDataBlock;
import org.apache.pinot.spi.utils.ByteArray;
import org.jspecify.annotations.Nullable;

/**
 * Carries batches through Pinot's send, which would make rows of them to hash or serialise them. So
 * it is given one row for each lane: an address that hashes to that lane's receiver, and then the
 * lane's whole batch as a BYTES value.
 */
final class Envelopes {
  /** A lane that a hash can reach is missed by so many random keys with a chance of e^-64. */
  private static final int TRIES_PER_LANE = 64;

  private final DataSchema schema;
  private final Object[] @Nullable [] addresses;

  /**
   * Is encoded only if Pinot asks for its bytes. A mailbox in the same process gets the batch
   * itself.
   */
  private static final class Contents extends ByteArray {
    private static final long serialVersionUID = 1;

    private final transient Batch batch;

    Contents(Batch batch) {
      super(ArrayUtils.EMPTY_BYTE_ARRAY);
      this.batch = batch;
    }

    @Override
    public byte[] getBytes() {
      return Wire.encode(batch);
    }
  }

  Envelopes(Operator.Exchange route, int lanes) {
    int width = lanes == 1 ? 1 : Collections.max(route.keys()) + 2;
    String[] names = new String[width];
    ColumnDataType[] types = new ColumnDataType[width];
    Arrays.fill(names, "");
    Arrays.fill(types, ColumnDataType.INT);
    types[width - 1] = ColumnDataType.BYTES;
    schema = new DataSchema(names, types);
    addresses = new Object[lanes][];
    KeySelector<?> pinots = KeySelectorFactory.getKeySelector(route.keys(), route.hashFunction());
    SplittableRandom random = new SplittableRandom(0);
    for (int tries = 0, found = 0; tries < TRIES_PER_LANE * lanes && found < lanes; tries++) {
      Object[] address = random.ints(width).boxed().toArray();
      int lane = lanes == 1 ? 0 : pinots.computeHash(address) % lanes;
      found += addresses[lane] == null ? 1 : 0;
      addresses[lane] = address;
    }
  }

  /** The block counts as the rows that are in it, so that the send's statistics stay true. */
  MseBlock.Data seal(@Nullable Batch[] parts) {
    List<Object[]> envelopes = new ArrayList<>();
    int rows = 0;
    for (int lane = 0; lane < parts.length; lane++) {
      Batch part = parts[lane];
      // A key that is hashed twice never reaches some lanes, and they can do without bounds.
      if (part != null && (addresses[lane] != null || !part.isEmpty())) {
        Object[] envelope = requireNonNull(addresses[lane]).clone();
        envelope[envelope.length - 1] = new Contents(part);
        envelopes.add(envelope);
        rows += part.size();
      }
    }
    int counted = rows;
    return new RowHeapDataBlock(envelopes, schema) {
      @Override
      public int getNumRows() {
        return counted;
      }
    };
  }

  static Batch open(MseBlock.Data block, ColumnDataType[] storedTypes) {
    Object[] envelope = block.asRowHeap().getRows().get(0);
    ByteArray contents = (ByteArray) envelope[envelope.length - 1];
    return contents instanceof Contents local
        ? local.batch
        : Wire.decodeBatch(contents.getBytes(), storedTypes);
  }
}
