package io.pinotsorted.cli.output;

import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.vector.NumberVector;
import io.pinotsorted.core.vector.Vector;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.collections4.CollectionUtils;
import org.apache.parquet.bytes.BytesInput;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;

/**
 * Some rows of a column, as Parquet stores them.
 *
 * @param count one for each value, each null and each empty list
 * @param levels say which each cell is, and where each list starts
 * @param values those that are not null, as a batch of one column
 */
record ParquetCells(int count, BytesInput levels, Batch values) {
  // How much of an optional list of optional elements is there.
  private static final int NO_LIST = 0;
  private static final int EMPTY_LIST = 1;
  private static final int NULL_ELEMENT = 2;
  private static final int ELEMENT = 3;

  static ParquetCells of(Batch column) {
    int count = column.size();
    if (column.column(0) instanceof NumberVector numbers && !numbers.mayHoldNulls()) {
      return new ParquetCells(count, BitPacking.ones(count), column);
    }
    long[] nulls = column.nullFlags(0);
    int[] defined = new int[count];
    int present = 0;
    for (int row = 0; row < count; row++) {
      defined[row] = 1 - (int) nulls[row];
      present += defined[row];
    }
    return present == count
        ? new ParquetCells(count, BitPacking.ones(count), column)
        : new ParquetCells(
            count, BitPacking.levels(defined, 1), column.where(row -> defined[row] == 1));
  }

  static ParquetCells ofLists(Batch column, ColumnDataType element) {
    IntArrayList repeated = new IntArrayList();
    IntArrayList defined = new IntArrayList();
    List<Object> present = new ArrayList<>();
    for (int row = 0; row < column.size(); row++) {
      Object list = column.column(0).get(row);
      int length = list == null ? 0 : Array.getLength(list);
      if (length == 0) {
        repeated.add(0);
        defined.add(list == null ? NO_LIST : EMPTY_LIST);
      }
      for (int i = 0; i < length; i++) {
        Object value = Array.get(list, i);
        repeated.add(Math.min(i, 1));
        defined.add(value == null ? NULL_ELEMENT : ELEMENT);
        CollectionUtils.addIgnoreNull(present, value);
      }
    }
    return new ParquetCells(
        defined.size(),
        BytesInput.concat(
            BitPacking.levels(repeated.toIntArray(), 1),
            BitPacking.levels(defined.toIntArray(), ELEMENT)),
        new Batch(
            new Vector[] {StoredValues.elements(present.toArray(), element)}, present.size()));
  }
}
