package io.pinotsorted.it.node;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.lang.management.BufferPoolMXBean;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Arrays;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.apache.pinot.spi.utils.JsonUtils;

/** Serves a node's meters, memory and busy threads as one JSON object of numbers. */
final class NodeProbe {
  private static final Pattern PLUGIN_METER = Pattern.compile("pinot\\.server\\.(sorted\\w+)");

  private NodeProbe() {}

  static void start(int port) throws IOException {
    HttpServer server =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), port), 0);
    server.createContext("/meters", exchange -> reply(exchange, meters()));
    server.createContext("/resources", exchange -> reply(exchange, resources()));
    server.start();
  }

  private static void reply(HttpExchange exchange, Map<String, Long> values) throws IOException {
    byte[] body = JsonUtils.objectToBytes(values);
    try (exchange) {
      exchange.sendResponseHeaders(200, body.length);
      exchange.getResponseBody().write(body);
    }
  }

  /** Read through JMX, as an operator's monitoring reads them. */
  private static Map<String, Long> meters() throws IOException {
    Map<String, Long> values = new TreeMap<>();
    MBeanServer beans = ManagementFactory.getPlatformMBeanServer();
    try {
      for (ObjectName name : beans.queryNames(new ObjectName("*ServerMetrics*:*"), null)) {
        Matcher meter = PLUGIN_METER.matcher(name.toString());
        if (meter.find()) {
          values.put(meter.group(1), (Long) beans.getAttribute(name, "Count"));
        }
      }
    } catch (JMException e) {
      throw new IOException(e);
    }
    return values;
  }

  private static Map<String, Long> resources() {
    long directBytes =
        ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class).stream()
            .filter(pool -> pool.getName().equals("direct"))
            .mapToLong(BufferPoolMXBean::getMemoryUsed)
            .sum();
    long nettyBytes =
        Math.max(0, io.netty.util.internal.PlatformDependent.usedDirectMemory())
            + Math.max(
                0,
                io.grpc.netty.shaded.io.netty.util.internal.PlatformDependent.usedDirectMemory());
    long queryThreads =
        Thread.getAllStackTraces().values().stream().filter(NodeProbe::runsQuery).count();
    return Map.of("directBytes", directBytes + nettyBytes, "queryThreads", queryThreads);
  }

  private static boolean runsQuery(StackTraceElement[] stack) {
    return Arrays.stream(stack)
        .map(StackTraceElement::getClassName)
        .anyMatch(
            name ->
                name.startsWith("org.apache.pinot.query.runtime.operator.")
                    || name.startsWith("org.apache.pinot.core.operator.")
                    || (name.startsWith("io.pinotsorted.")
                        && !name.startsWith("io.pinotsorted.it.")));
  }
}
