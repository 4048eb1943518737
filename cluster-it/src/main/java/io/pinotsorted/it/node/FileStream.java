package io.pinotsorted.it.node;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.apache.pinot.spi.data.readers.GenericRow;
import org.apache.pinot.spi.stream.BytesStreamMessage;
import org.apache.pinot.spi.stream.LongMsgOffset;
import org.apache.pinot.spi.stream.MessageBatch;
import org.apache.pinot.spi.stream.OffsetCriteria;
import org.apache.pinot.spi.stream.PartitionGroupConsumer;
import org.apache.pinot.spi.stream.PartitionGroupConsumptionStatus;
import org.apache.pinot.spi.stream.StreamConsumerFactory;
import org.apache.pinot.spi.stream.StreamMessage;
import org.apache.pinot.spi.stream.StreamMessageDecoder;
import org.apache.pinot.spi.stream.StreamMessageMetadata;
import org.apache.pinot.spi.stream.StreamMetadataProvider;
import org.apache.pinot.spi.stream.StreamPartitionMsgOffset;
import org.apache.pinot.spi.utils.JsonUtils;

/**
 * A stream plugin that gives tests consuming segments without Kafka. A partition is a file with one
 * JSON object a line, and an offset is a line number.
 */
public final class FileStream extends StreamConsumerFactory {
  private static final String FOLDER = "stream.file.folder";
  private static final String PARTITIONS = "stream.file.partitions";

  /** The {@code streamConfigs} of a table that consumes from {@code folder} and never commits. */
  public static Map<String, String> config(Path folder, int partitions) {
    return Map.ofEntries(
        Map.entry("streamType", "file"),
        Map.entry("stream.file.topic.name", "rows"),
        Map.entry("stream.file.consumer.factory.class.name", FileStream.class.getName()),
        Map.entry("stream.file.decoder.class.name", Decoder.class.getName()),
        Map.entry("stream.file.consumer.prop.auto.offset.reset", "smallest"),
        Map.entry("realtime.segment.flush.threshold.rows", "100000"),
        Map.entry(FOLDER, folder.toString()),
        Map.entry(PARTITIONS, Integer.toString(partitions)));
  }

  public static Path file(Path folder, int partition) {
    return folder.resolve(partition + ".jsonl");
  }

  @Override
  public StreamMetadataProvider createPartitionMetadataProvider(String clientId, int partition) {
    return new StreamMetadataProvider() {
      @Override
      public int fetchPartitionCount(long timeoutMillis) {
        return Integer.parseInt(_streamConfig.getStreamConfigsMap().get(PARTITIONS));
      }

      @Override
      public StreamPartitionMsgOffset fetchStreamPartitionOffset(
          OffsetCriteria criteria, long timeoutMillis) {
        return new LongMsgOffset(criteria.isSmallest() ? 0 : lines(partition).size());
      }

      @Override
      public boolean supportsOffsetLag() {
        return false;
      }

      @Override
      public void close() {}
    };
  }

  @Override
  public StreamMetadataProvider createStreamMetadataProvider(String clientId) {
    return createPartitionMetadataProvider(clientId, 0);
  }

  @Override
  public PartitionGroupConsumer createPartitionGroupConsumer(
      String clientId, PartitionGroupConsumptionStatus status) {
    return new PartitionGroupConsumer() {
      @Override
      public MessageBatch<byte[]> fetchMessages(StreamPartitionMsgOffset from, int timeoutMs) {
        LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(200));
        List<String> lines = lines(status.getStreamPartitionGroupId());
        int first = Math.toIntExact(((LongMsgOffset) from).getOffset());
        return new Batch(first, lines.subList(first, lines.size()));
      }

      @Override
      public void close() {}
    };
  }

  /** Whole lines only: the writer may be in the middle of the last one. */
  private List<String> lines(int partition) {
    Path folder = Path.of(_streamConfig.getStreamConfigsMap().get(FOLDER));
    try {
      String text = new String(Files.readAllBytes(file(folder, partition)), UTF_8);
      return text.substring(0, text.lastIndexOf('\n') + 1).lines().toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private record Batch(long first, List<String> lines) implements MessageBatch<byte[]> {
    @Override
    public int getMessageCount() {
      return lines.size();
    }

    @Override
    public StreamMessage<byte[]> getStreamMessage(int index) {
      return new BytesStreamMessage(
          lines.get(index).getBytes(UTF_8),
          new StreamMessageMetadata.Builder()
              .setOffset(new LongMsgOffset(first + index), new LongMsgOffset(first + index + 1))
              .build());
    }

    @Override
    public StreamPartitionMsgOffset getOffsetOfNextBatch() {
      return new LongMsgOffset(first + lines.size());
    }

    @Override
    public long getSizeInBytes() {
      return lines.stream().mapToLong(String::length).sum();
    }
  }

  /** Reads a flat JSON object. */
  public static final class Decoder implements StreamMessageDecoder<byte[]> {
    @Override
    public void init(Map<String, String> properties, Set<String> fields, String topic) {}

    @Override
    public GenericRow decode(byte[] payload, GenericRow row) {
      return decode(payload, 0, payload.length, row);
    }

    @Override
    public GenericRow decode(byte[] payload, int offset, int length, GenericRow row) {
      try {
        JsonUtils.bytesToMap(payload, offset, length).forEach(row::putValue);
        return row;
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }
}
