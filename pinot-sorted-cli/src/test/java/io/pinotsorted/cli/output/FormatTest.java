package io.pinotsorted.cli.output;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.testng.Assert.assertEquals;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.math.BigDecimal;
import java.sql.Timestamp;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.pinot.common.utils.DataSchema;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.testng.annotations.Test;

public class FormatTest {
  private static final Object[] EVERY_TYPE = {
    Long.MAX_VALUE,
    0.1f,
    Double.NaN,
    new BigDecimal("1E+3"),
    true,
    new Timestamp(1_700_000_000_123L),
    new byte[] {0, -1},
    new int[] {1, 2},
    new Timestamp[] {new Timestamp(0)},
    Map.of("m", 1),
    null
  };

  @Test
  public void csvQuotesAsRfc4180Says() throws IOException {
    assertEquals(
        write(Format.CSV, false, "plain", "a,b", "say \"hi\"", "two\r\nlines", "", null, " \u00e9"),
        "c0,c1,c2,c3,c4,c5,c6\r\nplain,\"a,b\",\"say \"\"hi\"\"\",\"two\r\nlines\",\"\",, \u00e9\r\n");
  }

  @Test
  public void formulasAreEscapedOnRequestAndNumbersNever() throws IOException {
    Object[] row = {"=1+1", "+1", "-1", "@A1", "\tx", " =1", "a=b", "a;=b", -1, -1.5};
    assertEquals(
        lastLine(write(Format.CSV, true, row)),
        "\"'=1+1\",\"'+1\",\"'-1\",\"'@A1\",\"'\tx\",\"' =1\",a=b,\"a;=b\",-1,-1.5");
    assertEquals(lastLine(write(Format.CSV, false, "=1+1")), "=1+1");

    ByteArrayOutputStream out = new ByteArrayOutputStream();
    DataSchema header =
        new DataSchema(new String[] {"=name"}, new ColumnDataType[] {ColumnDataType.INT});
    Format.CSV.open(header, out, new CsvStyle(true, "")).flush();
    assertEquals(out.toString(UTF_8), "\"'=name\"\r\n");
  }

  @Test
  public void everyTypeHasOneSpelling() throws IOException {
    assertEquals(
        lastLine(write(Format.CSV, false, EVERY_TYPE)),
        "9223372036854775807,0.1,NaN,1000,true,2023-11-14T22:13:20.123Z,00ff,\"[1,2]\","
            + "\"[\"\"1970-01-01T00:00:00Z\"\"]\",\"{\"\"m\"\":1}\",");
    assertEquals(
        write(Format.JSONL, false, EVERY_TYPE),
        """
        {"c0":9223372036854775807,"c1":0.1,"c2":"NaN","c3":1000,"c4":true,\
        "c5":"2023-11-14T22:13:20.123Z","c6":"00ff","c7":[1,2],"c8":["1970-01-01T00:00:00Z"],\
        "c9":{"m":1},"c10":null}
        """);
  }

  @Test
  public void aTableAlignsItsColumnsAndEscapesControlCharacters() throws IOException {
    assertEquals(
        write(Format.TABLE, false, 1, "a\n\u001b[2J", null),
        """
        c0  c1          c2
        --  ----------  ----
         1  a\\n\\x1b[2J  null
        """);
  }

  private static String lastLine(String text) {
    return text.lines().reduce((first, second) -> second).orElseThrow();
  }

  private static String write(Format format, boolean escapeFormulas, Object... row)
      throws IOException {
    DataSchema schema =
        new DataSchema(
            IntStream.range(0, row.length).mapToObj(i -> "c" + i).toArray(String[]::new),
            Stream.of(row)
                .map(
                    value ->
                        value instanceof Number ? ColumnDataType.DOUBLE : ColumnDataType.STRING)
                .toArray(ColumnDataType[]::new));
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    RowWriter writer = format.open(schema, out, new CsvStyle(escapeFormulas, ""));
    writer.write(row);
    writer.flush();
    return out.toString(UTF_8);
  }
}
