package io.pinotsorted.cli.output;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.pinot.common.utils.DataSchema;
import org.jspecify.annotations.Nullable;

/** Aligned columns, for reading. It holds a page of rows, and a column widens when a page needs. */
final class TableWriter implements RowWriter {
  private static final int PAGE_ROWS = 1000;

  /** A longer value is shown whole, but the other rows are not padded to match it. */
  private static final int MAX_PADDED_WIDTH = 60;

  private final DataSchema schema;
  private final OutputStream out;
  private final int[] widths;
  private final List<String[]> page = new ArrayList<>();
  private boolean headerDue = true;

  TableWriter(DataSchema schema, OutputStream out) {
    this.schema = schema;
    this.out = out;
    this.widths = new int[schema.size()];
    add(schema.getColumnNames());
  }

  @Override
  public void write(@Nullable Object[] row) throws IOException {
    add(row);
    if (page.size() >= PAGE_ROWS) {
      flush();
    }
  }

  @Override
  public void flush() throws IOException {
    if (headerDue) {
      page.add(1, Arrays.stream(widths).mapToObj("-"::repeat).toArray(String[]::new));
      headerDue = false;
    }
    StringBuilder text = new StringBuilder();
    for (String[] cells : page) {
      for (int i = 0; i < cells.length; i++) {
        String padding = " ".repeat(Math.max(0, widths[i] - width(cells[i])));
        text.append(i == 0 ? "" : "  ");
        if (schema.getColumnDataType(i).isNumber()) {
          text.append(padding).append(cells[i]);
        } else {
          text.append(cells[i]).append(i == cells.length - 1 ? "" : padding);
        }
      }
      text.append('\n');
    }
    page.clear();
    out.write(text.toString().getBytes(UTF_8));
    out.flush();
  }

  private void add(@Nullable Object[] row) {
    String[] cells = new String[row.length];
    for (int i = 0; i < row.length; i++) {
      Object value = row[i];
      cells[i] = value == null ? "null" : Values.printable(Values.text(value));
      widths[i] = Math.max(widths[i], Math.min(width(cells[i]), MAX_PADDED_WIDTH));
    }
    page.add(cells);
  }

  private static int width(String cell) {
    return cell.codePointCount(0, cell.length());
  }
}
