package io.pinotsorted.cli.output;

/**
 * The choices that CSV leaves open.
 *
 * @param nullText is written bare, so it must be {@link #isPlain plain}
 */
public record CsvStyle(boolean escapeFormulas, String nullText) {
  public static final CsvStyle DEFAULT = new CsvStyle(true, "");

  /** Whether {@code text} stays one field without quotes. */
  public static boolean isPlain(String text) {
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      // Some spreadsheets also split on ; and tab, which could start a cell with a formula.
      if (c == ',' || c == '"' || c == '\r' || c == '\n' || c == ';' || c == '\t') {
        return false;
      }
    }
    return true;
  }
}
