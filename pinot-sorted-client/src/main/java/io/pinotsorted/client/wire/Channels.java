package io.pinotsorted.client.wire;

import io.grpc.Channel;
import io.grpc.ManagedChannel;
import io.grpc.netty.shaded.io.grpc.netty.NettyChannelBuilder;
import io.grpc.netty.shaded.io.netty.handler.ssl.ApplicationProtocolConfig;
import io.grpc.netty.shaded.io.netty.handler.ssl.ApplicationProtocolNames;
import io.grpc.netty.shaded.io.netty.handler.ssl.ClientAuth;
import io.grpc.netty.shaded.io.netty.handler.ssl.IdentityCipherSuiteFilter;
import io.grpc.netty.shaded.io.netty.handler.ssl.JdkSslContext;
import io.pinotsorted.client.catalog.Credentials;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.apache.pinot.common.config.GrpcConfig;

/** Connections to servers, opened when first needed and shared by queries. */
public final class Channels implements AutoCloseable {
  /** Finds a host that vanished without a word. Servers refuse pings under five minutes apart. */
  private static final Duration KEEP_ALIVE = Duration.ofMinutes(6);

  private record Key(InetSocketAddress server, ReadAhead readAhead) {}

  private final Credentials credentials;
  private final Map<Key, ManagedChannel> open = new HashMap<>();
  private boolean closed;

  public Channels(Credentials credentials) {
    this.credentials = credentials;
  }

  Credentials credentials() {
    return credentials;
  }

  synchronized Channel to(InetSocketAddress server, ReadAhead readAhead) {
    if (closed) {
      throw new IllegalStateException("The reader is closed");
    }
    return open.computeIfAbsent(new Key(server, readAhead), this::connect);
  }

  @Override
  public synchronized void close() {
    closed = true;
    open.values().forEach(ManagedChannel::shutdownNow);
    open.clear();
  }

  private ManagedChannel connect(Key key) {
    NettyChannelBuilder builder =
        NettyChannelBuilder.forAddress(key.server().getHostString(), key.server().getPort())
            // A listener only queues what it is given.
            .directExecutor()
            .disableRetry()
            .flowControlWindow(key.readAhead().windowBytes)
            .maxInboundMessageSize(GrpcConfig.DEFAULT_MAX_INBOUND_MESSAGE_BYTES_SIZE)
            .keepAliveTime(KEEP_ALIVE.toSeconds(), TimeUnit.SECONDS);
    return (credentials.serverTls() ? builder.sslContext(http2Tls()) : builder.usePlaintext())
        .build();
  }

  @SuppressWarnings("NullAway") // Netty takes null for the default ciphers and protocols.
  private JdkSslContext http2Tls() {
    ApplicationProtocolConfig http2 =
        new ApplicationProtocolConfig(
            ApplicationProtocolConfig.Protocol.ALPN,
            ApplicationProtocolConfig.SelectorFailureBehavior.NO_ADVERTISE,
            ApplicationProtocolConfig.SelectedListenerFailureBehavior.ACCEPT,
            ApplicationProtocolNames.HTTP_2);
    return new JdkSslContext(
        credentials.tls(),
        true,
        null,
        IdentityCipherSuiteFilter.INSTANCE,
        http2,
        ClientAuth.NONE,
        null,
        false);
  }
}
