package io.pinotsorted.client.catalog;

import static io.pinotsorted.client.error.ClientError.SORTED_UNKNOWN_TABLE;

import java.util.Collection;
import org.apache.pinot.spi.config.table.TableType;
import org.apache.pinot.spi.exception.QueryException;
import org.apache.pinot.spi.utils.builder.TableNameBuilder;
import org.jspecify.annotations.Nullable;

/** A table's name as a user wrote it, which may pick one half of a hybrid table. */
public record TableName(String raw, @Nullable TableType type) {
  public static TableName parse(String name) {
    for (TableType type : TableType.values()) {
      int start = name.length() - type.name().length() - 1;
      if (start > 0 && name.substring(start).equalsIgnoreCase("_" + type.name())) {
        return new TableName(name.substring(0, start), type);
      }
    }
    return new TableName(name, null);
  }

  boolean covers(String tableWithType) {
    return type == null || type == TableNameBuilder.getTableTypeFromTableName(tableWithType);
  }

  /** As one SQL identifier. Pinot reads a dot inside the quotes as the end of a database's name. */
  String quoted() {
    return '"' + toString().replace("\"", "\"\"") + '"';
  }

  public String among(Collection<String> rawNames) {
    return Names.find(raw, rawNames).orElseThrow(() -> unknown(rawNames));
  }

  QueryException unknown(Collection<String> rawNames) {
    return SORTED_UNKNOWN_TABLE.exception(
        "there is no table '%s'. The tables are %s".formatted(this, Names.list(rawNames)));
  }

  @Override
  public String toString() {
    return type == null ? raw : raw + "_" + type;
  }
}
