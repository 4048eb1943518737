package io.pinotsorted.it.node;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.apache.commons.lang3.ArrayUtils;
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
 * JSON object a line, and an offset is the position of a line's first byte.
 */
public final class FileStream extends StreamConsumerFactory {
  private static final String FOLDER = "stream.file.folder";
  private static final String PARTITIONS = "stream.file.partitions";

  private static final int BYTES_AT_ONCE = 1 << 20;

  /** The {@code streamConfigs} of a table that commits a segment once it has so many rows. */
  public static Map<String, String> config(Path folder, int partitions, int segmentRows) {
    return Map.ofEntries(
        Map.entry("streamType", "file"),
        Map.entry("stream.file.topic.name", "rows"),
        Map.entry("stream.file.consumer.factory.class.name", FileStream.class.getName()),
        Map.entry("stream.file.decoder.class.name", Decoder.class.getName()),
        Map.entry("stream.file.consumer.prop.auto.offset.reset", "smallest"),
        Map.entry("realtime.segment.flush.threshold.segment.rows", Integer.toString(segmentRows)),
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
        return new LongMsgOffset(criteria.isSmallest() ? 0 : fileOf(partition).toFile().length());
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
        Batch batch = read(status.getStreamPartitionGroupId(), ((LongMsgOffset) from).getOffset());
        if (batch.messages.isEmpty()) {
          LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(100));
        }
        return batch;
      }

      @Override
      public void close() {}
    };
  }

  private Path fileOf(int partition) {
    return file(Path.of(_streamConfig.getStreamConfigsMap().get(FOLDER)), partition);
  }

  /** Whole lines only: the writer may be in the middle of the last one. */
  private Batch read(int partition, long offset) {
    try (InputStream file = Files.newInputStream(fileOf(partition))) {
      file.skipNBytes(offset);
      byte[] bytes = file.readNBytes(BYTES_AT_ONCE);
      List<StreamMessage<byte[]>> messages = new ArrayList<>();
      int start = 0;
      for (int end; (end = ArrayUtils.indexOf(bytes, (byte) '\n', start)) >= 0; start = end + 1) {
        messages.add(
            new BytesStreamMessage(
                Arrays.copyOfRange(bytes, start, end),
                new StreamMessageMetadata.Builder()
                    .setOffset(
                        new LongMsgOffset(offset + start), new LongMsgOffset(offset + end + 1))
                    .build()));
      }
      return new Batch(messages, offset, start);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private record Batch(List<StreamMessage<byte[]>> messages, long offset, int bytes)
      implements MessageBatch<byte[]> {
    @Override
    public int getMessageCount() {
      return messages.size();
    }

    @Override
    public StreamMessage<byte[]> getStreamMessage(int index) {
      return messages.get(index);
    }

    @Override
    public StreamPartitionMsgOffset getOffsetOfNextBatch() {
      return new LongMsgOffset(offset + bytes);
    }

    @Override
    public long getSizeInBytes() {
      return bytes;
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
