package io.pinotsorted.orderby.testing;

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

  public Column withPlaceholder(Object value) {
    return new Column(new DimensionFieldSpec(name(), type(), true, value), storage);
  }

  public String name() {
    return field.getName();
  }

  public DataType type() {
    return field.getDataType();
  }

  @Override
  public String toString() {
    return name() + " " + type() + " " + storage;
  }
}
