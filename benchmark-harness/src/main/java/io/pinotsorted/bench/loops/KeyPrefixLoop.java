package io.pinotsorted.bench.loops;

import io.pinotsorted.core.order.KeyPrefix;
import java.util.Arrays;
import java.util.SplittableRandom;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** Turns boxed keys into their long prefixes. */
@State(Scope.Thread)
@OperationsPerInvocation(Loops.ROWS)
public class KeyPrefixLoop {
  @Param("LONG")
  public DataType type = DataType.LONG;

  private final Object[] values = new Object[Loops.ROWS];

  @Setup
  public void generate() {
    SplittableRandom random = new SplittableRandom(0);
    Arrays.setAll(values, i -> type.convert(Long.toString(random.nextLong())));
  }

  @Benchmark
  public long prefixes() {
    long sum = 0;
    for (Object value : values) {
      sum += KeyPrefix.of(type, value);
    }
    return sum;
  }
}
