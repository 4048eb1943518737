package io.pinotsorted.core.protocol;

import io.pinotsorted.core.metrics.Usage;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntToLongFunction;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.math.NumberUtils;
import org.apache.pinot.common.datatable.DataTable;

/**
 * What a server tells a single-stage broker of its part in a query.
 *
 * @param line whether it merged the operator, and why
 */
public record ServerNote(String line, Usage usage) {
  public static final String GROUPS = "groups";
  public static final String MERGED = "merged ";
  public static final String DECLINED = "left to Pinot: ";

  /** The keys of a response are a closed set, and Pinot 1.5.1 carries this one without using it. */
  private static final String KEY = DataTable.MetadataKey.OPERATOR_ID.getName();

  private static final int LONGEST_OPERATOR = 120;

  /** A planner's decisions are put in the same words. */
  public static String line(boolean merged, String operator, String reason) {
    return (merged ? MERGED : DECLINED)
        + StringUtils.abbreviate(StringUtils.normalizeSpace(operator), LONGEST_OPERATOR)
        + (reason.isEmpty() ? "" : " (" + reason + ")");
  }

  public static Optional<ServerNote> in(Map<String, String> metadata) {
    return Optional.ofNullable(metadata.get(KEY)).map(ServerNote::parse);
  }

  public void addTo(Map<String, String> metadata) {
    metadata.put(
        KEY,
        line
            + "\n"
            + usage.rows()
            + "\n"
            + usage.nanos()
            + "\n"
            + usage.peakMemoryBytes()
            + "\n"
            + usage.spilledBytes());
  }

  private static ServerNote parse(String text) {
    String[] parts = StringUtils.split(text, '\n');
    IntToLongFunction number = i -> NumberUtils.toLong(ArrayUtils.get(parts, i));
    return new ServerNote(
        parts[0],
        new Usage(
            number.applyAsLong(1),
            number.applyAsLong(2),
            number.applyAsLong(3),
            number.applyAsLong(4)));
  }
}
