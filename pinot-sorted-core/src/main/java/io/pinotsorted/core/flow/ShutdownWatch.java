package io.pinotsorted.core.flow;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.grpc.Context;
import io.grpc.InternalServer;
import io.grpc.Server;
import java.util.concurrent.CompletableFuture;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps a stream from holding up a stopping node, as Pinot waits without limit for open streams.
 *
 * <p>Failing the query would not do. Its error would queue behind the blocks that the reader has
 * not taken, and so does the end of a query that has finished. Only a forced stop resets such a
 * stream.
 */
public final class ShutdownWatch {
  private static final Logger LOGGER = LoggerFactory.getLogger(ShutdownWatch.class);
  private static final long POLL_SECONDS = 1;

  /** Lets streams that are nearly done end by themselves. */
  private static final long GRACE_SECONDS = 5;

  private final Server server;
  private final Context call;

  private ShutdownWatch(Server server, Context call) {
    this.server = server;
    this.call = call;
  }

  /** Watches until the stream has closed, which is when gRPC cancels {@code call}. */
  public static void start(Context call) {
    // Pinot tells a stream nothing of a stop, and this key is the only way to its gRPC server.
    Server server = InternalServer.SERVER_CONTEXT_KEY.get(call);
    if (server != null) {
      ShutdownWatch watch = new ShutdownWatch(server, call);
      watch.ifStillOpenAfter(POLL_SECONDS, watch::poll);
    }
  }

  private void poll() {
    if (server.isShutdown()) {
      ifStillOpenAfter(GRACE_SECONDS, this::cutOff);
    } else {
      ifStillOpenAfter(POLL_SECONDS, this::poll);
    }
  }

  private void cutOff() {
    LOGGER.warn("Cutting off the gRPC streams that are still open, so that this node can stop");
    server.shutdownNow();
  }

  /** No step blocks, so each runs on the JDK's shared timer thread. */
  private void ifStillOpenAfter(long seconds, Runnable step) {
    CompletableFuture.delayedExecutor(seconds, SECONDS, Runnable::run)
        .execute(
            () -> {
              if (!call.isCancelled()) {
                step.run();
              }
            });
  }
}
