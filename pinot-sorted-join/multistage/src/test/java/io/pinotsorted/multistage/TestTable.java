package io.pinotsorted.multistage;

import java.util.ArrayList;
import java.util.List;
import org.apache.pinot.spi.config.table.TableConfig;
import org.apache.pinot.spi.config.table.TableType;
import org.apache.pinot.spi.data.DimensionFieldSpec;
import org.apache.pinot.spi.data.FieldSpec;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.apache.pinot.spi.data.Schema;
import org.apache.pinot.spi.utils.builder.TableConfigBuilder;
import org.apache.pinot.spi.utils.builder.TableNameBuilder;

/**
 * A table's rows and layout. Segment {@code i} lives on server {@code i % 2}.
 *
 * @param fields such as {@code "k INT"}, or {@code "tags INT[]"} for a multi-value column
 * @param sortedColumn what the table's configuration declares, or null
 */
record TestTable(
    String name,
    TableType type,
    List<String> fields,
    String sortedColumn,
    List<List<Object[]>> segments) {

  static TestTable offline(
      String name, String fields, String sortedColumn, List<List<Object[]>> segments) {
    return new TestTable(
        name, TableType.OFFLINE, List.of(fields.split(", ")), sortedColumn, segments);
  }

  TestTable asRealtime(List<List<Object[]>> realtimeSegments) {
    return new TestTable(name, TableType.REALTIME, fields, sortedColumn, realtimeSegments);
  }

  String nameWithType() {
    return TableNameBuilder.forType(type).tableNameWithType(name);
  }

  List<String> columns() {
    return fields.stream().map(field -> field.split(" ")[0]).toList();
  }

  List<Object[]> rows() {
    return segments.stream().flatMap(List::stream).toList();
  }

  String segmentName(int segment) {
    return nameWithType() + "_" + segment;
  }

  List<String> segmentNamesOn(int server) {
    List<String> names = new ArrayList<>();
    for (int segment = server; segment < segments.size(); segment += TestEngine.SERVERS) {
      names.add(segmentName(segment));
    }
    return names;
  }

  Schema schema() {
    Schema schema = new Schema();
    schema.setSchemaName(name);
    schema.setEnableColumnBasedNullHandling(true);
    for (String field : fields) {
      String[] parts = field.split(" ");
      boolean singleValue = !parts[1].endsWith("[]");
      FieldSpec spec =
          new DimensionFieldSpec(
              parts[0], DataType.valueOf(parts[1].replace("[]", "")), singleValue);
      spec.setNullable(singleValue);
      schema.addField(spec);
    }
    return schema;
  }

  TableConfig config() {
    TableConfigBuilder config = new TableConfigBuilder(type).setTableName(name);
    return sortedColumn == null ? config.build() : config.setSortedColumn(sortedColumn).build();
  }
}
