package io.pinotsorted.bench.engine;

import io.pinotsorted.cli.embedded.EmbeddedServer;
import io.pinotsorted.cli.embedded.ProcessToken;
import io.pinotsorted.cli.embedded.ServerSettings;
import io.pinotsorted.client.catalog.Credentials;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.apache.pinot.common.config.GrpcConfig;
import org.apache.pinot.common.datatable.DataTable;
import org.apache.pinot.common.datatable.DataTableFactory;
import org.apache.pinot.common.proto.Server.ServerRequest;
import org.apache.pinot.common.proto.Server.ServerResponse;
import org.apache.pinot.common.request.DataSource;
import org.apache.pinot.common.request.PinotQuery;
import org.apache.pinot.common.utils.grpc.ServerGrpcQueryClient;
import org.apache.pinot.common.utils.grpc.ServerGrpcRequestBuilder;
import org.apache.pinot.core.query.selection.SelectionOperatorUtils;
import org.apache.pinot.spi.utils.CommonConstants.Server;
import org.apache.pinot.sql.parsers.CalciteSqlCompiler;
import org.apache.pinot.sql.parsers.CalciteSqlParser;
import org.jspecify.annotations.Nullable;

/** An embedded server, read over loopback by Pinot's own gRPC client whichever plan it runs. */
public final class GrpcServer implements AutoCloseable {
  private final EmbeddedServer server;
  private final ServerGrpcQueryClient client;
  private final String tableName;

  /** {@code overrides} are keys of the query executor, over the documented install. */
  GrpcServer(Map<String, String> overrides, LoadedTable table) throws IOException {
    ServerSettings settings =
        new ServerSettings().config(Server.TIMEOUT, PinotServer.TIMEOUT_MILLIS);
    overrides.forEach(settings::config);
    tableName = table.schema().getSchemaName();
    server = EmbeddedServer.start(settings);
    table.segments().forEach(segment -> server.lendSegment(tableName, segment));
    client = new ServerGrpcQueryClient(server.host(), server.port(), new GrpcConfig(Map.of()));
  }

  public Query prepare(String sql) {
    PinotQuery parsed = CalciteSqlParser.compileToPinotQuery(sql);
    DataSource table = new DataSource();
    table.setTableName(EmbeddedServer.typedName(tableName));
    parsed.setDataSource(table);
    ServerRequest request =
        new ServerGrpcRequestBuilder()
                .setBrokerRequest(CalciteSqlCompiler.convertToBrokerRequest(parsed))
                .setSegments(server.segmentNames(tableName))
                .setEnableStreaming(true)
                .build()
                .toBuilder()
                .putMetadata(Credentials.METADATA_KEY, ProcessToken.VALUE)
                .build();
    return sink -> {
      for (Iterator<ServerResponse> responses = client.submit(request); responses.hasNext(); ) {
        sink.accept(rows(responses.next()));
      }
    };
  }

  private static List<@Nullable Object[]> rows(ServerResponse response) throws IOException {
    DataTable block = DataTableFactory.getDataTable(response.getPayload().asReadOnlyByteBuffer());
    if (!block.getExceptions().isEmpty()) {
      throw new IOException("Pinot answered " + block.getExceptions());
    }
    List<@Nullable Object[]> rows = new ArrayList<>(block.getNumberOfRows());
    for (int row = 0; row < block.getNumberOfRows(); row++) {
      rows.add(SelectionOperatorUtils.extractRowFromDataTable(block, row));
    }
    return rows;
  }

  @Override
  public void close() {
    client.close();
    server.close();
  }
}
