package io.pinotsorted.planner.statistics;

import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.commons.collections4.ListUtils;
import org.apache.pinot.spi.config.table.TableConfig;
import org.apache.pinot.spi.data.FieldSpec;
import org.apache.pinot.spi.data.Schema;
import org.jspecify.annotations.Nullable;

/**
 * The index that each server keeps of a dimension table.
 *
 * @param primaryKey empty for any other table
 * @param nullable the columns that may hold nulls. The index has their default values instead
 */
public record Dimension(List<String> primaryKey, Set<String> nullable) {
  public static final Dimension NONE = new Dimension(List.of(), Set.of());

  static Dimension of(TableConfig config, @Nullable Schema schema) {
    if (schema == null) {
      return NONE;
    }
    return new Dimension(
        ListUtils.emptyIfNull(schema.getPrimaryKeyColumns()),
        schema.getAllFieldSpecs().stream()
            .filter(
                column ->
                    schema.isEnableColumnBasedNullHandling()
                        ? column.isNullable()
                        : config.getIndexingConfig().isNullHandlingEnabled())
            .map(FieldSpec::getName)
            .collect(Collectors.toSet()));
  }
}
