package io.pinotsorted.cli.output;

import java.io.BufferedOutputStream;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import org.apache.parquet.bytes.BytesUtils;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.SortingColumn;
import org.apache.parquet.format.Util;
import org.apache.parquet.io.OutputFile;
import org.apache.parquet.io.PositionOutputStream;

/**
 * Where the Parquet library writes. It has no way to declare a sort order, so the footer is held
 * back and given one here.
 */
final class ParquetStream extends PositionOutputStream {
  /** The footer's length, and the magic bytes. */
  private static final int TRAILER_BYTES = 8;

  private final OutputStream target;
  private final ByteArrayOutputStream tail = new ByteArrayOutputStream();
  private OutputStream current;
  private long position;

  ParquetStream(OutputStream target) {
    this.target = new BufferedOutputStream(target);
    this.current = this.target;
  }

  OutputFile asFile() {
    return new OutputFile() {
      @Override
      public PositionOutputStream create(long blockSize) {
        return ParquetStream.this;
      }

      @Override
      public PositionOutputStream createOrOverwrite(long blockSize) {
        return ParquetStream.this;
      }

      @Override
      public boolean supportsBlockSize() {
        return false;
      }

      @Override
      public long defaultBlockSize() {
        return 0;
      }
    };
  }

  @Override
  public long getPos() {
    return position;
  }

  @Override
  public void write(int value) throws IOException {
    current.write(value);
    position++;
  }

  @Override
  public void write(byte[] bytes, int offset, int length) throws IOException {
    current.write(bytes, offset, length);
    position += length;
  }

  /** Call it before the library ends the file. */
  void holdBack() {
    current = tail;
  }

  void endSortedBy(List<SortingColumn> order) throws IOException {
    byte[] held = tail.toByteArray();
    int length = BytesUtils.readIntLittleEndian(held, held.length - TRAILER_BYTES);
    int start = held.length - TRAILER_BYTES - length;
    FileMetaData footer = Util.readFileMetaData(new ByteArrayInputStream(held, start, length));
    if (!order.isEmpty()) {
      footer.getRow_groups().forEach(group -> group.setSorting_columns(order));
    }
    tail.reset();
    Util.writeFileMetaData(footer, tail);
    target.write(held, 0, start);
    tail.writeTo(target);
    BytesUtils.writeIntLittleEndian(target, tail.size());
    target.write(held, held.length - Integer.BYTES, Integer.BYTES);
    target.flush();
  }
}
