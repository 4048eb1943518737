package io.pinotsorted.cli;

import io.pinotsorted.cli.output.CsvStyle;
import io.pinotsorted.cli.output.Decimals;
import io.pinotsorted.cli.output.Encoding;
import io.pinotsorted.cli.output.Format;
import java.nio.file.Path;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The arguments that say how and where rows are written. */
final class OutputOptions {
  @Option(
      names = "--format",
      paramLabel = "table|csv|jsonl|arrow|parquet",
      description = "Default: table.")
  Format format = Format.TABLE;

  @Option(
      names = "--output",
      paramLabel = "DIR",
      description = "Writes files into this empty folder, and not to standard output.")
  @Nullable Path folder;

  @Option(
      names = "--rows-per-file",
      paramLabel = "N",
      description =
          "With --output: ends a file at the first new key after N rows. Default: 1000000.")
  @Nullable Long rowsPerFile;

  @Option(
      names = "--resume",
      description = "With --output: goes on after the last whole file, if there is one.")
  boolean resume;

  @Option(
      names = "--escape-formulas",
      negatable = true,
      description =
          "In CSV, puts ' before text that a spreadsheet would run as a formula. Default: on, or"
              + " what a resumed export began with.")
  @Nullable Boolean escapeFormulas;

  @Option(
      names = "--null-text",
      paramLabel = "TEXT",
      description = "In CSV, writes a null as TEXT, and quotes equal values. Default: nothing.")
  @Nullable String nullText;

  @Option(
      names = "--decimal-scale",
      paramLabel = "N",
      description =
          "In Arrow and Parquet, how many of a decimal's 38 digits follow the point. Default: 18.")
  @Nullable Integer decimalScale;

  Encoding encoding() {
    return new Encoding(
        format,
        new CsvStyle(escapeFormulas == null || escapeFormulas, nullText == null ? "" : nullText),
        decimalScale == null ? Decimals.DEFAULT : new Decimals(decimalScale));
  }

  /** {@code require} takes a condition, and what to say if it does not hold. */
  void check(BiConsumer<Boolean, String> require) {
    require.accept(
        escapeFormulas == null || format == Format.CSV,
        "--%sescape-formulas needs --format csv"
            .formatted(encoding().csv().escapeFormulas() ? "" : "no-"));
    require.accept(nullText == null || format == Format.CSV, "--null-text needs --format csv");
    require.accept(
        nullText == null || CsvStyle.isPlain(nullText),
        "--null-text cannot hold a comma, a semicolon, a double quote, a tab or a line break");
    require.accept(
        decimalScale == null || !format.isText(),
        "--decimal-scale needs --format arrow or parquet");
    require.accept(
        decimalScale == null || (decimalScale >= 0 && decimalScale <= Decimals.PRECISION),
        "--decimal-scale must be from 0 to " + Decimals.PRECISION);
    require.accept(
        folder == null || format != Format.TABLE,
        "--output needs --format csv, jsonl, arrow or parquet");
    require.accept(
        folder != null || (rowsPerFile == null && !resume),
        "--rows-per-file and --resume need --output");
    require.accept(rowsPerFile == null || rowsPerFile > 0, "--rows-per-file must be at least 1");
  }
}
