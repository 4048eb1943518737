package io.pinotsorted.it.node;

import java.lang.reflect.Field;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import org.slf4j.LoggerFactory;

/**
 * Keeps this process's listeners on loopback. Pinot has settings for the address of its HTTP
 * listeners only; its Netty and gRPC listeners take the JDK's wildcard address, so that is what we
 * replace. Needs {@code java.net} opened.
 */
final class LoopbackOnly {
  private LoopbackOnly() {}

  static void install() {
    try {
      Field implField = InetAddress.class.getDeclaredField("impl");
      implField.setAccessible(true);
      Object impl = implField.get(null);
      Field wildcard = impl.getClass().getDeclaredField("anyLocalAddress");
      wildcard.setAccessible(true);
      wildcard.set(impl, InetAddress.getLoopbackAddress());
    } catch (ReflectiveOperationException e) {
      LoggerFactory.getLogger(LoopbackOnly.class).error("Cannot replace the wildcard address", e);
    }
    if (!new InetSocketAddress(0).getAddress().isLoopbackAddress()) {
      throw new IllegalStateException(
          "On this JDK Pinot's query ports would be open to the network, so the node stays down");
    }
  }
}
