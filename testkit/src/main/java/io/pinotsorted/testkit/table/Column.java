package io.pinotsorted.testkit.table;

import java.util.ArrayList;
import java.util.List;
import org.apache.commons.lang3.StringUtils;
import org.apache.pinot.spi.data.DimensionFieldSpec;
import org.apache.pinot.spi.data.FieldSpec;
import org.apache.pinot.spi.data.FieldSpec.DataType;

/** A column of a test table, and how it is stored. */
public record Column(FieldSpec field, Storage storage) {
  public enum Storage {
    DICTIONARY,
    INVERTED,
    RANGE,
    RAW
  }

  public static Column of(String name, DataType type) {
    return of(name, type, Storage.DICTIONARY);
  }

  public static Column of(String name, DataType type, Storage storage) {
    return new Column(new DimensionFieldSpec(name, type, true), storage);
  }

  public static Column multiValue(String name, DataType type) {
    return new Column(new DimensionFieldSpec(name, type, false), Storage.DICTIONARY);
  }

  /** Columns written as {@code "k INT, tags STRING[]"}. A name may have spaces. */
  public static List<Column> parse(String text) {
    List<Column> columns = new ArrayList<>();
    for (String column : text.split(", ")) {
      String name = StringUtils.substringBeforeLast(column, " ");
      DataType type = DataType.valueOf(column.substring(name.length() + 1).replace("[]", ""));
      columns.add(column.endsWith("[]") ? multiValue(name, type) : of(name, type));
    }
    return columns;
  }

  public Column withPlaceholder(Object value) {
    return new Column(new DimensionFieldSpec(name(), type(), true, value), storage);
  }

  public String name() {
    return field.getName();
  }

  /** What Pinot stores for this value: for a null, the column's placeholder. */
  public Object stored(Object value) {
    return value == null ? field.getDefaultNullValue() : value;
  }

  public DataType type() {
    return field.getDataType();
  }

  @Override
  public String toString() {
    return name() + " " + type() + " " + storage;
  }
}
