package io.pinotsorted.it.node;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.lang.management.BufferPoolMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryMXBean;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.apache.pinot.spi.services.ServiceStartable;
import org.apache.pinot.spi.utils.JsonUtils;
import org.jspecify.annotations.Nullable;

/** Serves what a node counts, holds and uses, each as one JSON object of numbers. */
final class NodeProbe {
  private static final Pattern PLUGIN_METER =
      Pattern.compile("pinot\\.(?:server|broker)\\.(sorted[A-Z]\\w+)");

  private NodeProbe() {}

  /** A broker has no {@code server}, and holds only threads. */
  static void start(int port, @Nullable ServiceStartable server)
      throws IOException, ReflectiveOperationException {
    HttpServer http =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), port), 0);
    serve(http, "/meters", NodeProbe::meters);
    serve(
        http,
        "/holdings",
        server != null
            ? new ServerResources(server)::count
            : () -> Map.of("queryThreads", ServerResources.queryThreads()));
    serve(http, "/process", NodeProbe::process);
    serve(http, "/memory", NodeProbe::liveMemory);
    http.start();
  }

  private static void serve(HttpServer server, String path, Callable<Map<String, Long>> values) {
    server.createContext(
        path,
        exchange -> {
          int status = 200;
          byte[] body;
          try {
            body = JsonUtils.objectToBytes(values.call());
          } catch (Exception e) {
            status = 500;
            body = e.toString().getBytes(UTF_8);
          }
          try (exchange) {
            exchange.sendResponseHeaders(status, body.length);
            exchange.getResponseBody().write(body);
          }
        });
  }

  /** Read through JMX, as an operator's monitoring reads them. */
  private static Map<String, Long> meters() throws JMException {
    Map<String, Long> values = new TreeMap<>();
    MBeanServer beans = ManagementFactory.getPlatformMBeanServer();
    for (ObjectName name : beans.queryNames(null, null)) {
      Matcher meter = PLUGIN_METER.matcher(name.toString());
      if (meter.find()) {
        values.put(
            meter.group(1),
            (Long) beans.getAttribute(name, meter.group(1).endsWith("InUse") ? "Value" : "Count"));
      }
    }
    return values;
  }

  private static Map<String, Long> process() {
    ProcessHandle self = ProcessHandle.current();
    return Map.of(
        "pid",
        self.pid(),
        "javaVersion",
        (long) Runtime.version().feature(),
        "compileMillis",
        ManagementFactory.getCompilationMXBean().getTotalCompilationTime(),
        "cpuMillis",
        self.info().totalCpuDuration().orElse(Duration.ZERO).toMillis());
  }

  /** After a full collection. Netty's pools keep what they once took, so theirs is a peak. */
  private static Map<String, Long> liveMemory() {
    MemoryMXBean memory = ManagementFactory.getMemoryMXBean();
    memory.gc();
    long heapBytes = memory.getHeapMemoryUsage().getUsed();
    long jdkBytes =
        ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class).stream()
            .filter(pool -> pool.getName().equals("direct"))
            .mapToLong(BufferPoolMXBean::getMemoryUsed)
            .sum();
    long nettyBytes =
        Math.max(0, io.netty.util.internal.PlatformDependent.usedDirectMemory())
            + Math.max(
                0,
                io.grpc.netty.shaded.io.netty.util.internal.PlatformDependent.usedDirectMemory());
    return Map.of("heapBytes", heapBytes, "directBytes", jdkBytes + nettyBytes);
  }
}
