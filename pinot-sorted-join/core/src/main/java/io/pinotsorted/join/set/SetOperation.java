package io.pinotsorted.join.set;

import io.pinotsorted.core.expression.ColumnFunction;
import io.pinotsorted.core.memory.Workspace;
import io.pinotsorted.core.merge.StreamMerge;
import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.core.sort.SortStream;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.FilterStream;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.core.stream.MappedStream;
import io.pinotsorted.core.stream.OrderedStream;
import io.pinotsorted.core.stream.RunStarts;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.apache.pinot.spi.data.FieldSpec.DataType;

/**
 * A set operation, as a merge. Nulls equal each other. As in Pinot, the decimals 1.0 and 1.00
 * differ.
 *
 * @param order of the output. Unless it is a {@code UNION ALL}, it names every column
 */
public record SetOperation(Kind kind, boolean all, List<SortKey> order) {
  /** {@code EXCEPT} takes every later input from the first. */
  public enum Kind {
    UNION,
    INTERSECT,
    EXCEPT
  }

  /** Each input needs only a first part of the order; its runs are sorted for the rest. */
  public OrderedStream apply(List<OrderedStream> inputs, Workspace workspace) {
    KeyOrder output = new KeyOrder(order);
    if (kind == Kind.UNION && all) {
      return new StreamMerge(
          inputs.stream().map(input -> SortStream.ensure(input, output, workspace)).toList(),
          output,
          workspace);
    }
    KeyOrder exact = orderWithScales();
    List<OrderedStream> sorted =
        inputs.stream()
            .map(input -> new MappedStream(input, input.order(), this::withScales))
            .map(input -> SortStream.ensure(input, exact, workspace))
            .toList();
    OrderedStream rows =
        kind == Kind.UNION ? new StreamMerge(sorted, exact, workspace) : sorted.get(0);
    rows = all ? rows : distinct(rows);
    for (int i = 1; i < sorted.size() && kind != Kind.UNION; i++) {
      rows = new PairedRows(rows, sorted.get(i), kind == Kind.INTERSECT, workspace);
    }
    return new MappedStream(rows, output, batch -> batch.firstColumns(order.size()));
  }

  private static OrderedStream distinct(OrderedStream rows) {
    RunStarts runs = new RunStarts(rows.order(), rows.order().size());
    return new FilterStream(
        rows,
        batch -> {
          int[] starts = runs.in(batch);
          return batch.where(row -> starts[row] == 1);
        });
  }

  private List<SortKey> decimals() {
    return order.stream().filter(key -> key.storedType() == DataType.BIG_DECIMAL).toList();
  }

  /** Rows tie in it only if they are equal. */
  private KeyOrder orderWithScales() {
    List<SortKey> keys = new ArrayList<>(order);
    decimals().forEach(decimal -> keys.add(new SortKey(keys.size(), DataType.INT, true, true)));
    return new KeyOrder(keys);
  }

  private Batch withScales(Batch batch) {
    Batch longer = batch;
    for (SortKey key : decimals()) {
      ColumnFunction scale =
          ColumnFunction.byRow(
              ColumnDataType.INT,
              row -> row.get(key.column()) instanceof BigDecimal decimal ? decimal.scale() : 0);
      longer = longer.withColumns(scale.apply(batch));
    }
    return longer;
  }
}
