package io.pinotsorted.core.expression;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.BatchRows;
import io.pinotsorted.core.vector.Vector;
import io.pinotsorted.testkit.Seeds;
import io.pinotsorted.testkit.stream.RandomColumn;
import io.pinotsorted.testkit.stream.Rows;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.collections4.IteratorUtils;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.testng.annotations.Test;

public class ColumnFunctionTest {
  private static final ColumnFunction A = ColumnFunction.column(0);
  private static final ColumnFunction B = ColumnFunction.column(1);
  private static final String TRUTHS = "1,1 1,0 1,null 0,1 0,0 0,null null,1 null,0 null,null";

  @Test
  public void logicHasThreeValues() {
    assertEquals(values(Logic.and(List.of(A, B)), TRUTHS), "1 0 null 0 0 0 null 0 null");
    assertEquals(values(Logic.or(List.of(A, B)), TRUTHS), "1 1 1 1 0 null 1 null null");
    assertEquals(values(Logic.not(A), "1 0 null"), "0 1 null");
    assertEquals(values(Logic.isTrue(A), "1 0 null"), "1 0 0");
    assertEquals(values(Logic.isNull(A), "1 0 null"), "0 0 1");
    assertEquals(
        values(Logic.compare(A, B, DataType.INT, sign -> sign > 0), TRUTHS),
        "0 1 null 0 0 null null null null");
  }

  @Test
  public void numbersConvertAsJavaCasts() {
    Seeds.forEach(
        300,
        random -> {
          RandomColumn column = RandomColumn.of(random, Seeds.oneOf(random, RandomColumn.NUMBERS));
          List<Object[]> rows =
              Stream.generate(() -> Rows.row(column.next(random))).limit(20).toList();
          Batch batch =
              BatchRows.toBatch(rows, Rows.schema(List.of(column.type())).getColumnDataTypes());
          Map<ColumnDataType, Function<Number, Object>> casts =
              Map.of(
                  ColumnDataType.INT,
                  Number::intValue,
                  ColumnDataType.LONG,
                  Number::longValue,
                  ColumnDataType.FLOAT,
                  Number::floatValue,
                  ColumnDataType.DOUBLE,
                  Number::doubleValue);
          casts.forEach(
              (type, cast) -> {
                Vector converted = Arithmetic.convert(A, type).apply(batch);
                for (int row = 0; row < rows.size(); row++) {
                  assertEquals(
                      converted.get(row),
                      Optional.ofNullable((Number) rows.get(row)[0]).map(cast).orElse(null));
                }
              });
        });
  }

  @Test
  public void aMethodIsNotCalledForANull() throws NoSuchMethodException {
    ColumnFunction divide =
        Arithmetic.call(Math.class.getMethod("floorDiv", long.class, long.class), List.of(A, B))
            .orElseThrow();
    assertEquals(values(divide, "7,2 -7,2 7,null null,0"), "3 -4 null null");
    assertEquals(
        values(
            Arithmetic.call(Math.class.getMethod("sqrt", double.class), List.of(A)).orElseThrow(),
            "9 null"),
        "3.0 null");
    assertTrue(Arithmetic.call(Math.class.getMethod("round", double.class), List.of(A)).isEmpty());
  }

  @Test
  public void unnestPadsShorterArrays() {
    Batch batch =
        BatchRows.toBatch(
            List.of(
                Rows.row(new int[] {1, 2}, new String[] {"a"}),
                Rows.row(new int[0], null),
                Rows.row(null, new String[] {"b"})),
            new ColumnDataType[] {ColumnDataType.INT_ARRAY, ColumnDataType.STRING_ARRAY});
    Unnest unnest = new Unnest(List.of(A, B), List.of(ColumnDataType.INT, ColumnDataType.STRING));
    for (int maxRows = 1; maxRows <= 3; maxRows++) {
      List<Batch> parts = IteratorUtils.toList(unnest.apply(batch, maxRows));
      assertEquals(parts.get(0).size(), maxRows);
      Rows.assertSameRows(
          new BatchRows(Batch.concat(parts).project(new int[] {2, 3, 4})),
          List.of(Rows.row(1, "a", 1), Rows.row(2, null, 2), Rows.row(null, "b", 1)));
    }
  }

  private static String values(ColumnFunction function, String rows) {
    Batch batch = Rows.ofInts(Rows.parse(rows));
    return IntStream.range(0, batch.size())
        .mapToObj(function.apply(batch)::get)
        .map(String::valueOf)
        .collect(Collectors.joining(" "));
  }
}
