package io.pinotsorted.cli.output;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import org.apache.pinot.common.utils.DataSchema;
import org.jspecify.annotations.Nullable;

/** RFC 4180, with a header. A null is bare, and any value that reads the same is quoted. */
final class CsvWriter implements RowWriter {
  private static final int BUFFER_CHARS = 1 << 15;

  /** With the full-width forms, which spreadsheets in some locales also take for formulas. */
  private static final String FORMULA_STARTS = "=+-@\uFF1D\uFF0B\uFF0D\uFF20";

  private final OutputStream out;
  private final boolean escapeFormulas;
  private final String nullText;
  private final StringBuilder buffer = new StringBuilder();
  private long blankLines;
  private long escapedFormulas;

  CsvWriter(DataSchema schema, OutputStream out, CsvStyle style) {
    this.out = out;
    this.escapeFormulas = style.escapeFormulas();
    this.nullText = style.nullText();
    append(schema.getColumnNames());
  }

  @Override
  public void write(@Nullable Object[] row) throws IOException {
    append(row);
    if (row.length == 1 && row[0] == null && nullText.isEmpty()) {
      blankLines++;
    }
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

  @Override
  public CsvCounts csvCounts() {
    return new CsvCounts(blankLines, escapedFormulas);
  }

  private void append(@Nullable Object[] row) {
    for (int i = 0; i < row.length; i++) {
      Object value = row[i];
      if (i > 0) {
        buffer.append(',');
      }
      if (value == null) {
        buffer.append(nullText);
      } else if ((value instanceof Long || value instanceof Integer) && nullText.isEmpty()) {
        buffer.append(((Number) value).longValue());
      } else if (value instanceof String text && escapeFormulas && looksLikeFormula(text)) {
        appendQuoted("'" + text);
        escapedFormulas++;
      } else {
        appendText(Values.text(value));
      }
    }
    buffer.append("\r\n");
  }

  private void appendText(String text) {
    if (text.isEmpty() || text.equals(nullText) || !CsvStyle.isPlain(text)) {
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
