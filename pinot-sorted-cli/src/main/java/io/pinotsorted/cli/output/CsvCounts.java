package io.pinotsorted.cli.output;

/**
 * What a user should be told of the CSV that was written.
 *
 * @param blankLines rows that came out as an empty line, which many programs skip
 * @param escapedFormulas cells that gained a leading apostrophe
 */
public record CsvCounts(long blankLines, long escapedFormulas) {
  public static final CsvCounts NONE = new CsvCounts(0, 0);

  public CsvCounts plus(CsvCounts other) {
    return new CsvCounts(blankLines + other.blankLines, escapedFormulas + other.escapedFormulas);
  }
}
