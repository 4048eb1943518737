package io.pinotsorted.core.protocol;

import io.pinotsorted.core.codec.Wire;
import io.pinotsorted.core.error.SortedError;
import io.pinotsorted.core.group.GroupRequest;
import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.core.stream.Batch;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Scanner;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.pinot.common.datatable.DataTable;
import org.apache.pinot.common.utils.DataSchema;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.apache.pinot.core.operator.blocks.results.BaseResultsBlock;
import org.apache.pinot.core.operator.blocks.results.SelectionResultsBlock;
import org.apache.pinot.core.query.request.context.QueryContext;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.apache.pinot.spi.utils.ByteArray;

/**
 * How a broker reads all of a server's groups, though a single-stage response is one block. The
 * server works them out once, keeps them, and answers with the first page. Each further page is the
 * answer to a query whose options name them. None of these options is for users.
 */
public final class GroupPages {
  /** Asks for the next page of the groups with this id. */
  public static final String NEXT = "sortedGroupPagesNext";

  /** Says that no more are wanted. */
  public static final String CLOSE = "sortedGroupPagesClose";

  private static final String OPEN = "sortedGroupPagesOpen";

  private static final DataSchema PAGE =
      new DataSchema(
          new String[] {"$sortedPage", "types", "more"},
          new ColumnDataType[] {ColumnDataType.BYTES, ColumnDataType.STRING, ColumnDataType.INT});

  private GroupPages() {}

  /** {@code id} is random, so that nobody else can read the pages. */
  public record Request(String id, GroupRequest groups, long pageBytes) {
    public static Optional<Request> in(Map<String, String> options) {
      return Optional.ofNullable(options.get(OPEN))
          .map(text -> parse(new Scanner(text).useLocale(Locale.ROOT)));
    }

    public void addTo(Map<String, String> options) {
      Stream<Object> keys =
          groups.order().stream()
              .flatMap(key -> Stream.of(key.column(), key.ascending(), key.nullsLast()));
      options.put(
          OPEN,
          Stream.concat(Stream.of(id, pageBytes, groups.limit(), groups.tiedKeys()), keys)
              .map(String::valueOf)
              .collect(Collectors.joining(" ")));
    }

    private static Request parse(Scanner words) {
      String id = words.next();
      long pageBytes = words.nextLong();
      long limit = words.nextLong();
      int tiedKeys = words.nextInt();
      List<SortKey> order = new ArrayList<>();
      while (words.hasNext()) {
        order.add(
            new SortKey(
                words.nextInt(), DataType.UNKNOWN, words.nextBoolean(), words.nextBoolean()));
      }
      return new Request(id, new GroupRequest(order, limit, tiedKeys), pageBytes);
    }
  }

  /** {@code schema} has the keys and the partial results. */
  public static BaseResultsBlock page(
      Batch groups, DataSchema schema, boolean more, QueryContext query) {
    Object[] row = {new ByteArray(Wire.encode(groups)), typesOf(schema), more ? 1 : 0};
    return new SelectionResultsBlock(PAGE, Collections.singletonList(row), query);
  }

  public static boolean isPage(DataTable answer) {
    return PAGE.equals(answer.getDataSchema());
  }

  public static boolean hasMore(DataTable page) {
    return page.getInt(0, 2) == 1;
  }

  public static Batch groupsIn(DataTable page, DataSchema schema) {
    if (!page.getString(0, 1).equals(typesOf(schema))) {
      throw SortedError.SORTED_SCHEMA_MISMATCH.exception(
          "One server's groups have the types %s, and another's %s"
              .formatted(page.getString(0, 1), typesOf(schema)));
    }
    return Wire.decodeBatch(page.getBytes(0, 0).getBytes(), schema.getStoredColumnDataTypes());
  }

  private static String typesOf(DataSchema schema) {
    return Arrays.toString(schema.getColumnDataTypes());
  }
}
