package io.pinotsorted.client.output;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import org.apache.pinot.common.utils.DataSchema;
import org.jspecify.annotations.Nullable;

/** RFC 4180, with a header. A null is an empty field, and an empty string is {@code ""}. */
final class CsvWriter implements RowWriter {
  private static final int BUFFER_CHARS = 1 << 15;

  /** With the full-width forms, which spreadsheets in some locales also take for formulas. */
  private static final String FORMULA_STARTS = "=+-@\uFF1D\uFF0B\uFF0D\uFF20";

  private final OutputStream out;
  private final boolean escapeFormulas;
  private final StringBuilder buffer = new StringBuilder();

  CsvWriter(DataSchema schema, OutputStream out, boolean escapeFormulas) {
    this.out = out;
    this.escapeFormulas = escapeFormulas;
    append(schema.getColumnNames());
  }

  @Override
  public void write(@Nullable Object[] row) throws IOException {
    append(row);
    if (buffer.length() >= BUFFER_CHARS) {
      flush();
    }
  }

  @Override
  public void flush() throws IOException {
    out.write(buffer.toString().getBytes(UTF_8));
    buffer.setLength(0);
    out.flush();
  }

  private void append(@Nullable Object[] row) {
    for (int i = 0; i < row.length; i++) {
      Object value = row[i];
      if (i > 0) {
        buffer.append(',');
      }
      if (value instanceof Long || value instanceof Integer) {
        buffer.append(((Number) value).longValue());
      } else if (value instanceof String text && escapeFormulas && looksLikeFormula(text)) {
        appendQuoted("'" + text);
      } else if (value != null) {
        appendText(Values.text(value));
      }
    }
    buffer.append("\r\n");
  }

  private void appendText(String text) {
    boolean quote = text.isEmpty();
    for (int i = 0; i < text.length() && !quote; i++) {
      char c = text.charAt(i);
      // Some spreadsheets also split on ; and tab, which could start a cell with a formula.
      quote = c == ',' || c == '"' || c == '\r' || c == '\n' || c == ';' || c == '\t';
    }
    if (quote) {
      appendQuoted(text);
    } else {
      buffer.append(text);
    }
  }

  private void appendQuoted(String text) {
    buffer.append('"').append(text.replace("\"", "\"\"")).append('"');
  }

  private static boolean looksLikeFormula(String text) {
    String rest = text.stripLeading();
    return text.startsWith("\t")
        || text.startsWith("\r")
        || (!rest.isEmpty() && FORMULA_STARTS.indexOf(rest.charAt(0)) >= 0);
  }
}
