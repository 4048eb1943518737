package io.pinotsorted.orderby.testing;

import static org.testng.Assert.assertEquals;

import io.pinotsorted.testkit.table.TestTable;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import org.apache.pinot.segment.spi.ImmutableSegment;
import org.apache.pinot.segment.spi.IndexSegment;
import org.apache.pinot.segment.spi.SegmentContext;

/** Passes every call on to a table's sealed segments, and notes prefetch, acquire and release. */
public final class SegmentWatch {
  private static final List<String> NOTED = List.of("prefetch", "acquire", "release");

  private final Map<String, List<String>> calls = new TreeMap<>();
  private final List<SegmentContext> segments = new ArrayList<>();

  public SegmentWatch(TestTable table) {
    this(table, (segment, method) -> {});
  }

  /** {@code fault} is told the segment and method of each call, and may throw. */
  public SegmentWatch(TestTable table, BiConsumer<String, String> fault) {
    for (SegmentContext context : table.segments()) {
      segments.add(new SegmentContext(watch(context.getIndexSegment(), fault)));
    }
  }

  public List<SegmentContext> segments() {
    return segments;
  }

  /** The segments that have had this call. */
  public synchronized List<String> got(String method) {
    return calls.keySet().stream().filter(name -> calls.get(name).contains(method)).toList();
  }

  /** Each segment that was touched was prefetched, perhaps acquired, and then released, once. */
  public synchronized void assertAllReleasedOnce() {
    calls.forEach(
        (segment, seen) ->
            assertEquals(
                seen, seen.contains("acquire") ? NOTED : List.of("prefetch", "release"), segment));
  }

  private IndexSegment watch(IndexSegment real, BiConsumer<String, String> fault) {
    return (IndexSegment)
        Proxy.newProxyInstance(
            getClass().getClassLoader(),
            new Class<?>[] {ImmutableSegment.class},
            (proxy, method, arguments) -> {
              note(real.getSegmentName(), method.getName());
              fault.accept(real.getSegmentName(), method.getName());
              try {
                return method.invoke(real, arguments);
              } catch (InvocationTargetException e) {
                throw e.getCause();
              }
            });
  }

  private synchronized void note(String segment, String method) {
    if (NOTED.contains(method)) {
      calls.computeIfAbsent(segment, name -> new ArrayList<>()).add(method);
    }
  }
}
