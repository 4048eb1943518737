package io.pinotsorted.cli.embedded;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.expectThrows;

import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.pinotsorted.cli.testing.Command;
import io.pinotsorted.cli.testing.WithFolder;
import io.pinotsorted.client.OrderedReader;
import io.pinotsorted.client.catalog.Route;
import io.pinotsorted.client.catalog.Table;
import io.pinotsorted.testkit.table.TestTable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.pinot.common.config.GrpcConfig;
import org.apache.pinot.common.proto.Server.ServerRequest;
import org.apache.pinot.common.utils.grpc.ServerGrpcQueryClient;
import org.apache.pinot.common.utils.grpc.ServerGrpcRequestBuilder;
import org.apache.pinot.spi.exception.QueryException;
import org.testng.annotations.Test;

/** A caller that lacks this process's token stands for any other process of the machine. */
public class EmbeddedServerTest extends WithFolder {
  @Test
  public void aReaderWithoutTheTokenGetsNoRow() throws IOException {
    Path folder = new TestTable("t", "k INT").with("1 / 2").write(newFolder());
    try (EmbeddedCluster cluster = EmbeddedCluster.start(Map.of("t", folder), 2, note -> {})) {
      Table table = cluster.catalog().table("t");
      assertEquals(table.routes().size(), 2);
      for (Route route : table.routes()) {
        for (String token : List.of("", "Bearer another")) {
          try (OrderedReader reader =
              OrderedReader.builder()
                  .segments(route.server(), "t", table.schema(), route.segments())
                  .authorization(token)
                  .build()) {
            Command.assertContains(
                expectThrows(QueryException.class, () -> reader.query("SELECT k FROM t ORDER BY k"))
                    .getMessage(),
                "SORTED_ACCESS_DENIED");
          }
        }
      }
    }
  }

  /** Compiling runs the functions of constants, and Pinot checks access only after it. */
  @Test
  public void aStrangersQueryIsNotEvenCompiled() throws IOException {
    ServerRequest request =
        new ServerGrpcRequestBuilder().setSql("not SQL").setSegments(List.of("t_0")).build();
    try (EmbeddedServer server = EmbeddedServer.start(new ServerSettings());
        ServerGrpcQueryClient client =
            new ServerGrpcQueryClient(server.host(), server.port(), new GrpcConfig(Map.of()))) {
      assertEquals(
          expectThrows(StatusRuntimeException.class, () -> client.submit(request).next())
              .getStatus()
              .getCode(),
          Status.Code.UNAUTHENTICATED);
    }
  }
}
