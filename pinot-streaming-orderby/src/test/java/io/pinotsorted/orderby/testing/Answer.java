package io.pinotsorted.orderby.testing;

import static org.testng.Assert.assertTrue;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.pinot.common.datatable.DataTable.MetadataKey;
import org.apache.pinot.common.utils.DataSchema;
import org.apache.pinot.core.operator.blocks.InstanceResponseBlock;
import org.apache.pinot.core.operator.blocks.results.BaseResultsBlock;

/** What a server sent for one query. */
public record Answer(List<BaseResultsBlock> blocks, InstanceResponseBlock response) {
  public DataSchema schema() {
    return blocks.get(0).getDataSchema();
  }

  /** The rows of a query that has not failed. */
  public List<Object[]> rows() {
    assertTrue(errors().isEmpty(), errors().toString());
    return rowsSoFar();
  }

  public List<Object[]> rowsSoFar() {
    return blocks.stream().flatMap(block -> block.getRows().stream()).toList();
  }

  /** The rows as {@code "1,a 2,b"}. */
  public String text() {
    return text(rows());
  }

  public static String text(List<Object[]> rows) {
    return rows.stream()
        .map(row -> Arrays.stream(row).map(String::valueOf).collect(Collectors.joining(",")))
        .collect(Collectors.joining(" "));
  }

  public List<Integer> blockSizes() {
    return blocks.stream().map(BaseResultsBlock::getNumRows).toList();
  }

  public Map<Integer, String> errors() {
    return response.getExceptions();
  }

  public long stat(MetadataKey key) {
    return Long.parseLong(response.getResponseMetadata().get(key.getName()));
  }
}
