package io.pinotsorted.cli.embedded;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.grpc.BindableService;
import io.grpc.Status;
import io.grpc.stub.StreamObserver;
import io.pinotsorted.client.catalog.Credentials;
import java.security.MessageDigest;
import java.util.UUID;
import org.apache.pinot.common.proto.PinotQueryServerGrpc.PinotQueryServerImplBase;
import org.apache.pinot.common.proto.Server.ServerRequest;
import org.apache.pinot.common.proto.Server.ServerResponse;

/**
 * The secret by which embedded servers know their own process, since any user of the machine can
 * reach a loopback port. It is random, and is kept only in memory.
 */
public final class ProcessToken {
  public static final String VALUE = "Bearer " + UUID.randomUUID();

  public static final Credentials CREDENTIALS = new Credentials(VALUE, null, false);

  private ProcessToken() {}

  /** Pinot's own access control would be too late: it is asked once the query is compiled. */
  static BindableService guarding(PinotQueryServerImplBase service) {
    return new PinotQueryServerImplBase() {
      @Override
      public void submit(ServerRequest request, StreamObserver<ServerResponse> responses) {
        String given = request.getMetadataOrDefault(Credentials.METADATA_KEY, "");
        if (MessageDigest.isEqual(VALUE.getBytes(UTF_8), given.getBytes(UTF_8))) {
          service.submit(request, responses);
        } else {
          responses.onError(
              Status.UNAUTHENTICATED
                  .withDescription("This server answers only the process that started it")
                  .asException());
        }
      }
    };
  }
}
