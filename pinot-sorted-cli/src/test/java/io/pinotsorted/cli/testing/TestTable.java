package io.pinotsorted.cli.testing;

import io.pinotsorted.segments.SegmentWriter;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.pinot.spi.config.table.TableType;
import org.apache.pinot.spi.data.DimensionFieldSpec;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.apache.pinot.spi.data.Schema;
import org.apache.pinot.spi.utils.builder.TableConfigBuilder;

/** A small table, which can be written as real segments. */
public final class TestTable {
  private final String name;
  private final Schema schema = new Schema();
  private final List<String> columns = new ArrayList<>();
  private final List<List<Object[]>> segments = new ArrayList<>();
  private final TableConfigBuilder config;

  /** {@code columns} is like {@code "k INT, tags STRING[]"}. */
  public TestTable(String name, String columns) {
    this.name = name;
    this.config =
        new TableConfigBuilder(TableType.OFFLINE).setTableName(name).setNullHandlingEnabled(true);
    schema.setSchemaName(name);
    for (String column : columns.split(", ")) {
      String type = StringUtils.substringAfterLast(column, " ");
      this.columns.add(StringUtils.substringBeforeLast(column, " "));
      schema.addField(
          new DimensionFieldSpec(
              StringUtils.substringBeforeLast(column, " "),
              DataType.valueOf(type.replace("[]", "")),
              !type.endsWith("[]")));
    }
  }

  /** Adds segments written as {@code "1,a 2,null / 3,c"}. */
  public TestTable with(String text) {
    for (String segment : text.split(" / ")) {
      segment(
          Stream.of(segment.split(" "))
              .map(row -> Stream.of(row.split(",")).map(v -> v.equals("null") ? null : v).toArray())
              .toList());
    }
    return this;
  }

  public TestTable segment(List<Object[]> rows) {
    segments.add(rows);
    return this;
  }

  public TestTable segment(int numRows, IntFunction<Object[]> rowAt) {
    return segment(IntStream.range(0, numRows).mapToObj(rowAt).toList());
  }

  public String name() {
    return name;
  }

  public Schema schema() {
    return schema;
  }

  public List<String> columns() {
    return columns;
  }

  public TableConfigBuilder config() {
    return config;
  }

  public List<Object[]> rows() {
    return segments.stream().flatMap(List::stream).toList();
  }

  /** Writes the folder {@code parent/name}, whose segments are {@code name_0} and so on. */
  public Path write(Path parent) throws IOException {
    Path folder = parent.resolve(name);
    SegmentWriter writer = new SegmentWriter(config.build(), schema, columns);
    for (int i = 0; i < segments.size(); i++) {
      writer.write(folder, name + "_" + i, segments.get(i));
    }
    return folder;
  }
}
