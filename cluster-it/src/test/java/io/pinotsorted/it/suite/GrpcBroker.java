package io.pinotsorted.it.suite;

import com.fasterxml.jackson.databind.JsonNode;
import io.pinotsorted.it.cluster.Cluster;
import io.pinotsorted.it.cluster.Node;
import java.io.IOException;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import org.apache.commons.collections4.IteratorUtils;
import org.apache.commons.collections4.MapUtils;
import org.apache.pinot.common.compression.CompressionFactory;
import org.apache.pinot.common.config.GrpcConfig;
import org.apache.pinot.common.proto.Broker.BrokerRequest;
import org.apache.pinot.common.proto.Broker.BrokerResponse;
import org.apache.pinot.common.response.encoder.ResponseEncoderFactory;
import org.apache.pinot.common.utils.DataSchema;
import org.apache.pinot.common.utils.grpc.BrokerGrpcQueryClient;
import org.apache.pinot.spi.env.PinotConfiguration;
import org.apache.pinot.spi.utils.CommonConstants.Broker.Grpc;
import org.apache.pinot.spi.utils.JsonUtils;

/** A broker's gRPC endpoint, through Pinot's own client and decoders. */
final class GrpcBroker implements AutoCloseable {
  private final BrokerGrpcQueryClient client;

  /** Takes a message only as its rows are asked for. */
  static final class Reply {
    private final Iterator<BrokerResponse> messages;
    final JsonNode response;
    final DataSchema schema;

    private Reply(Iterator<BrokerResponse> messages) throws IOException {
      this.messages = messages;
      response = JsonUtils.stringToJsonNode(messages.next().getPayload().toStringUtf8());
      schema =
          messages.hasNext()
              ? DataSchema.fromBytes(messages.next().getPayload().asReadOnlyByteBuffer())
              : null;
    }

    /** Pinot's own response has been made only once the query has ended. */
    boolean isStreamed() {
      return response.path("numServersQueried").asInt() == 0 && schema != null;
    }

    /** Null is the end. */
    List<Object[]> nextBlock() throws Exception {
      if (!messages.hasNext()) {
        return null;
      }
      BrokerResponse block = messages.next();
      byte[] bytes =
          CompressionFactory.getCompressor(block.getMetadataOrThrow(Grpc.COMPRESSION))
              .decompress(block.getPayload().toByteArray());
      return ResponseEncoderFactory.getResponseEncoder(block.getMetadataOrThrow(Grpc.ENCODING))
          .decodeResultTable(bytes, Integer.parseInt(block.getMetadataOrThrow("rowSize")), schema)
          .getRows();
    }

    long countRest() throws Exception {
      long count = 0;
      for (List<Object[]> block = nextBlock(); block != null; block = nextBlock()) {
        count += block.size();
      }
      return count;
    }

    List<BrokerResponse> restAsSent() {
      return IteratorUtils.toList(messages);
    }
  }

  GrpcBroker(Cluster cluster, Node broker) throws IOException {
    int port =
        cluster.controller().get("/instances/" + broker.instanceId()).path("grpcPort").asInt();
    client = new BrokerGrpcQueryClient("localhost", port, new GrpcConfig(new PinotConfiguration()));
  }

  /** On the multi-stage engine. {@code metadata} are names and values in turn. */
  Reply query(String sql, String... metadata) throws IOException {
    return new Reply(
        client.submit(
            BrokerRequest.newBuilder()
                .setSql("SET useMultistageEngine = true; " + sql)
                .putAllMetadata(MapUtils.putAll(new HashMap<>(), metadata))
                .build()));
  }

  /** Its calls vanish. */
  @Override
  public void close() {
    client.getChannel().shutdownNow();
  }
}
