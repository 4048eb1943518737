package io.pinotsorted.core.order;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.apache.pinot.spi.utils.BytesUtils;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

public class SortKeyTest {
  @DataProvider
  public Object[][] ascendingValues() {
    return new Object[][] {
      {DataType.INT, List.of(Integer.MIN_VALUE, -1, 0, 1, Integer.MAX_VALUE)},
      {DataType.LONG, List.of(Long.MIN_VALUE, -1L, 1L << 53, (1L << 53) + 1, Long.MAX_VALUE)},
      {DataType.FLOAT, List.of(-1 / 0f, -1f, -0f, 0f, Float.MIN_VALUE, 1 / 0f, Float.NaN)},
      {DataType.DOUBLE, List.of(-1 / 0d, -1d, -0d, 0d, Double.MIN_VALUE, 1 / 0d, Double.NaN)},
      {
        DataType.BIG_DECIMAL,
        Stream.of("-1e99", "-1e12", "-1.5", "-1e-9", "0", "1e-9", "1e-6", "999999999999.9", "1e12")
            .map(BigDecimal::new)
            .toList()
      },
      {
        DataType.STRING,
        List.of("", "\0", "a", "abcdefgh", "abcdefghi", "ÿz", "Āa", "\uD83D\uDE00", "\uFB01")
      },
      {
        DataType.BYTES,
        Stream.of("", "00", "7f", "80", "ff00000000000000", "ff0000000000000001")
            .map(BytesUtils::toByteArray)
            .toList()
      }
    };
  }

  @Test(dataProvider = "ascendingValues")
  public void prefixesNeverContradictTheOrder(DataType type, List<Object> ascending) {
    for (boolean up : new boolean[] {true, false}) {
      for (boolean nullsLast : new boolean[] {true, false}) {
        List<Object> ordered = new ArrayList<>(ascending);
        if (!up) {
          Collections.reverse(ordered);
        }
        ordered.add(nullsLast ? ordered.size() : 0, null);
        assertOrdered(new SortKey(0, type, up, nullsLast), ordered);
      }
    }
  }

  private static void assertOrdered(SortKey key, List<Object> ordered) {
    for (int i = 0; i < ordered.size(); i++) {
      for (int j = 0; j < ordered.size(); j++) {
        Object a = ordered.get(i);
        Object b = ordered.get(j);
        assertEquals(Integer.signum(key.compare(a, b)), Integer.signum(i - j), a + " and " + b);
        assertTrue(i > j || key.prefix(a) <= key.prefix(b), a + " and " + b);
      }
    }
  }
}
