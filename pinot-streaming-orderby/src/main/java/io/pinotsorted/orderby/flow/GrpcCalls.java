package io.pinotsorted.orderby.flow;

import io.grpc.stub.ServerCallStreamObserver;
import java.lang.reflect.Field;
import java.util.function.BooleanSupplier;
import org.apache.pinot.core.transport.grpc.GrpcResultsBlockStreamer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds the gRPC call behind Pinot's streamer. Only the call knows whether its reader has room, and
 * Pinot keeps it in a private field, so this class uses reflection.
 */
final class GrpcCalls {
  static final String OBSERVER_FIELD = "_streamObserver";
  private static final Logger LOGGER = LoggerFactory.getLogger(GrpcCalls.class);

  private final @Nullable Field observerField;

  GrpcCalls(String fieldName) {
    observerField = find(fieldName);
  }

  /** Tells whether the reader has room for a block. Always true if the call is out of reach. */
  BooleanSupplier readiness(GrpcResultsBlockStreamer streamer) {
    try {
      if (observerField != null
          && observerField.get(streamer) instanceof ServerCallStreamObserver<?> call) {
        return call::isReady;
      }
      return () -> true;
    } catch (IllegalAccessException e) {
      throw new IllegalStateException("The field was accessible at start-up", e);
    }
  }

  private static @Nullable Field find(String fieldName) {
    try {
      Field field = GrpcResultsBlockStreamer.class.getDeclaredField(fieldName);
      if (!field.getType().isAssignableFrom(ServerCallStreamObserver.class)) {
        throw new NoSuchFieldException(fieldName + " is a " + field.getType().getName());
      }
      field.setAccessible(true);
      return field;
    } catch (NoSuchFieldException | RuntimeException e) {
      LOGGER.warn(
          "gRPC back-pressure is off, because this Pinot's GrpcResultsBlockStreamer differs from"
              + " 1.5.1's ({}). Blocks for a slow reader will pile up in direct memory.",
          e.toString());
      return null;
    }
  }
}
