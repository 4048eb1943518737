package io.pinotsorted.client.catalog;

import static io.pinotsorted.client.error.ClientError.SORTED_UNKNOWN_TABLE;
import static io.pinotsorted.core.error.SortedError.SORTED_BAD_OPTION;

import io.pinotsorted.core.config.QueryOption;
import io.pinotsorted.core.config.Syntax;
import java.util.Map;
import org.apache.pinot.common.utils.DatabaseUtils;
import org.apache.pinot.spi.exception.DatabaseConflictException;
import org.apache.pinot.spi.utils.CommonConstants;

/** Pinot calls a table {@code database.table}, or just {@code table} in the default database. */
public final class Databases {
  private static final QueryOption<String> OPTION =
      new QueryOption<>(CommonConstants.DATABASE, Syntax.text());

  private Databases() {}

  /** The name that Pinot knows the table by, given the query's {@code SET} options. */
  public static String fullName(String table, Map<String, String> options) {
    String database = OPTION.read(options).orElse("");
    try {
      return DatabaseUtils.translateTableName(table, database, true);
    } catch (DatabaseConflictException e) {
      throw SORTED_BAD_OPTION.exception(
          "database is '%s', but the table '%s' is in another. Drop the option or the prefix"
              .formatted(database, table),
          e);
    } catch (IllegalArgumentException e) {
      throw SORTED_UNKNOWN_TABLE.exception(
          "'%s' is not a table's name; write table or database.table".formatted(table), e);
    }
  }
}
