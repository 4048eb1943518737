package io.pinotsorted.segments;

import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.function.IntFunction;
import org.apache.pinot.segment.local.segment.creator.impl.SegmentIndexCreationDriverImpl;
import org.apache.pinot.segment.spi.creator.SegmentGeneratorConfig;
import org.apache.pinot.spi.config.table.TableConfig;
import org.apache.pinot.spi.data.Schema;
import org.apache.pinot.spi.data.readers.GenericRow;
import org.apache.pinot.spi.data.readers.RecordReader;
import org.apache.pinot.spi.data.readers.RecordReaderConfig;
import org.jspecify.annotations.Nullable;

/**
 * Writes segments with Pinot's own segment creator. Rows are stored in the order given, and Pinot
 * marks as sorted every column whose values happen to ascend.
 */
public final class SegmentWriter {
  private final TableConfig tableConfig;
  private final Schema schema;
  private final List<String> columns;

  /** {@code columns} names the positions of each row. */
  public SegmentWriter(TableConfig tableConfig, Schema schema, List<String> columns) {
    this.tableConfig = tableConfig;
    this.schema = schema;
    this.columns = List.copyOf(columns);
  }

  /** Writes the folder {@code parent/name} and returns it. */
  public Path write(Path parent, String name, List<@Nullable Object[]> rows) throws IOException {
    return write(parent, name, rows.size(), rows::get);
  }

  /** As above, without holding the rows. Pinot asks twice for each, and needs the same answer. */
  public Path write(Path parent, String name, int numRows, IntFunction<@Nullable Object[]> rowAt)
      throws IOException {
    SegmentGeneratorConfig config = new SegmentGeneratorConfig(tableConfig, schema, true);
    config.setOutDir(parent.toString());
    config.setSegmentName(name);
    SegmentIndexCreationDriverImpl driver = new SegmentIndexCreationDriverImpl();
    try {
      driver.init(config, new Rows(numRows, rowAt));
      driver.build();
    } catch (Exception e) {
      throw new IOException("Cannot write segment " + name + " in " + parent, e);
    }
    return parent.resolve(name);
  }

  private final class Rows implements RecordReader {
    private final int numRows;
    private final IntFunction<@Nullable Object[]> rowAt;
    private int next;

    Rows(int numRows, IntFunction<@Nullable Object[]> rowAt) {
      this.numRows = numRows;
      this.rowAt = rowAt;
    }

    @Override
    public void init(
        File file, @Nullable Set<String> fields, @Nullable RecordReaderConfig config) {}

    @Override
    public boolean hasNext() {
      return next < numRows;
    }

    @Override
    public GenericRow next(GenericRow reuse) {
      @Nullable Object[] values = rowAt.apply(next++);
      for (int i = 0; i < values.length; i++) {
        reuse.putValue(columns.get(i), values[i]);
      }
      return reuse;
    }

    @Override
    public void rewind() {
      next = 0;
    }

    @Override
    public void close() {}
  }
}
