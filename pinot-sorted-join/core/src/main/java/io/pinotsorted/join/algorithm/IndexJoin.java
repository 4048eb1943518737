package io.pinotsorted.join.algorithm;

import io.pinotsorted.core.hash.KeyTable;
import io.pinotsorted.core.memory.Workspace;
import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.BatchRows;
import io.pinotsorted.core.stream.FlatMappedStream;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.core.stream.OrderedStream;
import io.pinotsorted.core.vector.DictionaryVector;
import io.pinotsorted.core.vector.Vector;
import io.pinotsorted.join.spec.HashSpec;
import io.pinotsorted.join.spec.JoinType;
import io.pinotsorted.join.spec.Residual;
import io.pinotsorted.join.spec.Side;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.commons.collections4.IteratorUtils;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.pinot.common.utils.DataSchema;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.jspecify.annotations.Nullable;

/**
 * A lookup join whose right side has a hash table already, as a dimension table has. Each batch of
 * the left side asks it once for each distinct key. The left side's order, bounds and seeks pass
 * through.
 */
public final class IndexJoin {
  private IndexJoin() {}

  /**
   * The left rows, each with the row that the index has for its key.
   *
   * @param spec builds the right side, and does not end with its rows. Its right keys are ignored
   * @param index gives a key's one row, or null. It must not keep the array
   */
  public static OrderedStream of(
      HashSpec spec,
      JoinInput left,
      DataSchema right,
      Function<@Nullable Object[], @Nullable Object @Nullable []> index,
      Residual residual,
      Workspace workspace) {
    int[] keyColumns = spec.leftKeys().stream().mapToInt(SortKey::column).toArray();
    int leftWidth = left.schema().size();
    int rightWidth = right.size();
    // Each side gets one more column: the number of the key within the batch.
    HashSpec byNumber =
        new HashSpec(
            spec.type(),
            List.of(new SortKey(leftWidth, DataType.INT, true, true)),
            List.of(new SortKey(rightWidth, DataType.INT, true, true)),
            Set.of(),
            Side.RIGHT);
    int[] pairs =
        IntStream.rangeClosed(0, leftWidth + rightWidth).filter(it -> it != leftWidth).toArray();
    int[] output = spec.type() == JoinType.SEMI ? Arrays.copyOf(pairs, leftWidth) : pairs;
    ColumnDataType[] types = ArrayUtils.add(right.getStoredColumnDataTypes(), ColumnDataType.INT);
    FlatMappedStream.Step join =
        batch -> {
          workspace.checkpoint();
          KeyTable keys = new KeyTable(keyColumns.length);
          int[] numbers = keys.add(batch.project(keyColumns));
          Batch distinct =
              batch.project(keyColumns).pick(KeyTable.firstRows(numbers, 0, keys.size()));
          List<Object[]> found = new ArrayList<>();
          Object[][] sought = BatchRows.toRows(distinct);
          for (int number = 0; number < sought.length; number++) {
            Object[] row = index.apply(sought[number]);
            if (row != null) {
              found.add(ArrayUtils.add(row, number));
            }
          }
          Batch build =
              found.isEmpty()
                  ? new Batch(Vector.allocate(types, 0), 0)
                  : BatchRows.toBatch(found, types);
          return IteratorUtils.transformedIterator(
              HashJoin.of(
                      byNumber,
                      List.of(batch.withColumns(DictionaryVector.ofInts(numbers))),
                      List.of(build),
                      residual == Residual.NONE ? residual : residual.on(pairs))
                  .rows(KeyOrder.NONE, workspace),
              rows -> rows.project(output));
        };
    return new FlatMappedStream(left.rows(), left.rows().order(), List.of(join));
  }
}
