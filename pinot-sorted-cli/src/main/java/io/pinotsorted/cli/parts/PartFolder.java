package io.pinotsorted.cli.parts;

import io.pinotsorted.cli.output.BatchWriter;
import io.pinotsorted.cli.output.Encoding;
import io.pinotsorted.cli.output.Format;
import io.pinotsorted.client.error.ClientError;
import io.pinotsorted.client.run.BatchedRows;
import io.pinotsorted.client.run.Resume;
import io.pinotsorted.client.sql.Statement;
import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.core.stream.Key;
import io.pinotsorted.core.stream.KeyOrder;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.DirectoryStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.pinot.common.utils.DataSchema;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.apache.pinot.spi.exception.QueryException;
import org.jspecify.annotations.Nullable;

/**
 * The folder of one export. A part is written under a hidden name, synced, renamed, and only then
 * recorded. So every part that can be seen is whole, and at most the last is not in the checkpoint.
 */
public final class PartFolder implements AutoCloseable {
  private static final long DEFAULT_ROWS_PER_FILE = 1_000_000;
  private static final String SUCCESS = "_SUCCESS";
  private static final String ESCAPE_FORMULAS = "escape-formulas";
  private static final String UNFINISHED = ".unfinished";

  private final Path folder;
  private final String sql;
  private final Encoding encoding;
  private final Checkpoint checkpoint;
  private final int earlierParts;

  private PartFolder(Path folder, String sql, Encoding encoding, Checkpoint checkpoint) {
    this.folder = folder;
    this.sql = sql;
    this.encoding = encoding;
    this.checkpoint = checkpoint;
    this.earlierParts = checkpoint.numParts();
  }

  /**
   * Refuses a folder that holds anything but, if {@code resume}, an earlier try at the same export.
   *
   * @param keepEscaping whether an earlier try's choice on formulas beats that of {@code encoding}
   */
  public static PartFolder open(
      Path folder, String sql, Encoding encoding, boolean keepEscaping, boolean resume) {

    try {
      Files.createDirectories(folder);
      if (!Files.exists(folder.resolve(Checkpoint.NAME))) {
        requireOnly(folder, name -> false);
      }
      Checkpoint checkpoint = Checkpoint.open(folder);
      try {
        Encoding chosen =
            checkpoint
                .header()
                .filter(earlier -> keepEscaping)
                .map(earlier -> earlier.encoding().get(ESCAPE_FORMULAS))
                .map(stored -> encoding.escapingFormulas(Boolean.parseBoolean(stored)))
                .orElse(encoding);
        PartFolder parts = new PartFolder(folder, sql, chosen, checkpoint);
        parts.checkContents(resume);
        return parts;
      } catch (IOException | RuntimeException e) {
        checkpoint.close();
        throw e;
      }
    } catch (IOException e) {
      throw failure(folder, e);
    }
  }

  public Encoding encoding() {
    return encoding;
  }

  public boolean isComplete() {
    return Files.exists(folder.resolve(SUCCESS));
  }

  public int numParts() {
    return checkpoint.numParts();
  }

  /** After the last whole part. */
  public Resume place() {
    List<Checkpoint.Part> parts = checkpoint.parts();
    if (parts.isEmpty()) {
      return Resume.START;
    }
    List<@Nullable String> texts = parts.get(parts.size() - 1).lastKey();
    List<DataType> types = checkpoint.header().orElseThrow().keyTypes();
    @Nullable Object[] key = new Object[texts.size()];
    Arrays.setAll(
        key,
        i -> Optional.ofNullable(texts.get(i)).map(types.get(i)::convertInternal).orElse(null));
    List<Long> checksums =
        parts.stream().map(Checkpoint.Part::checksum).filter(Objects::nonNull).toList();
    return new Resume(
        Key.of(key),
        parts.stream().mapToLong(Checkpoint.Part::rows).sum(),
        checksums.size() < parts.size() ? null : checksums.stream().reduce(0L, Long::sum));
  }

  /** With no {@code rowsPerFile}, a resumed export keeps that of its first try. */
  public BatchWriter writer(BatchedRows source, @Nullable Long rowsPerFile) throws IOException {
    DataSchema schema = source.schema();
    KeyOrder order = source.order();
    List<String> columns =
        IntStream.range(0, schema.size())
            .mapToObj(i -> schema.getColumnName(i) + " " + schema.getColumnDataType(i))
            .toList();
    List<DataType> keyTypes = order.keys().stream().map(SortKey::storedType).toList();
    Checkpoint.Header earlier = checkpoint.header().orElse(null);
    if (earlier != null
        && !(earlier.columns().equals(columns) && earlier.keyTypes().equals(keyTypes))) {
      throw cannotResume(
          "had the columns %s, in order of %s. They are now %s and %s"
              .formatted(earlier.columns(), earlier.keyTypes(), columns, keyTypes));
    }
    long rows =
        Objects.requireNonNullElse(
            rowsPerFile, earlier == null ? DEFAULT_ROWS_PER_FILE : earlier.rowsPerFile());
    dropPartsFrom(earlierParts);
    boolean summed =
        earlier == null
            ? source.needsChecksum() && !order.isNone()
            : earlier.version() == Checkpoint.WITH_CHECKSUMS;
    if (earlier == null) {
      int version = summed ? Checkpoint.WITH_CHECKSUMS : Checkpoint.PLAIN;
      checkpoint.append(new Checkpoint.Header(version, sql, flags(), rows, columns, keyTypes));
    }
    return new PartWriter(this, order, rows, summed, out -> encoding.open(schema, order, out));
  }

  /** For when this try's rows turn out to have gaps. */
  public void dropNewParts() throws IOException {
    dropPartsFrom(earlierParts);
  }

  @Override
  public void close() throws IOException {
    checkpoint.close();
  }

  FileChannel beginPart(int number) throws IOException {
    return FileChannel.open(
        unfinished(number), StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE);
  }

  /** Of the first part that is still unfinished. */
  void commitPart(Checkpoint.Part part) throws IOException {
    Files.move(unfinished(numParts()), part(numParts()), StandardCopyOption.ATOMIC_MOVE);
    syncNames();
    checkpoint.append(part);
  }

  void abandonParts() throws IOException {
    try (DirectoryStream<Path> files = Files.newDirectoryStream(folder, UNFINISHED + "*")) {
      for (Path file : files) {
        Files.delete(file);
      }
    }
  }

  void complete() throws IOException {
    Files.createFile(folder.resolve(SUCCESS));
    syncNames();
  }

  private void syncNames() throws IOException {
    try (FileChannel names = FileChannel.open(folder)) {
      names.force(true);
    }
  }

  /** One by one from the last, so that a kill leaves at most one part that is not recorded. */
  private void dropPartsFrom(int first) throws IOException {
    abandonParts();
    for (int last = numParts(); last >= first; last--) {
      checkpoint.keepParts(last);
      Files.deleteIfExists(part(last));
    }
  }

  private void checkContents(boolean resume) throws IOException {
    Checkpoint.Header header = checkpoint.header().orElse(null);
    if (header == null) {
      requireOnly(folder, Checkpoint.NAME::equals);
      return;
    }
    if (!resume) {
      throw ClientError.SORTED_OUTPUT_IN_USE.exception(
          folder + " holds an earlier export. Add --resume, or give an empty folder");
    }
    if (!Statement.parse(header.sql()).asksTheSameAs(Statement.parse(sql))) {
      throw cannotResume("is of another query: " + StringUtils.normalizeSpace(header.sql()));
    }
    if (!header.encoding().equals(flags())) {
      throw cannotResume("was written with other flags: " + new TreeMap<>(header.encoding()));
    }
    List<Checkpoint.Part> parts = checkpoint.parts();
    Set<String> own = new HashSet<>(List.of(Checkpoint.NAME, SUCCESS, nameOf(parts.size())));
    for (int i = 0; i < parts.size(); i++) {
      own.add(nameOf(i));
      if (!Files.exists(part(i)) || Files.size(part(i)) != parts.get(i).bytes()) {
        throw cannotResume("has lost or changed " + nameOf(i));
      }
    }
    requireOnly(folder, name -> own.contains(name) || name.startsWith(UNFINISHED));
  }

  private static void requireOnly(Path folder, Predicate<String> isOwn) throws IOException {
    try (Stream<Path> files = Files.list(folder)) {
      Optional<String> other =
          files
              .map(file -> file.getFileName().toString())
              .filter(isOwn.negate())
              .sorted()
              .findFirst();
      if (other.isPresent()) {
        throw ClientError.SORTED_OUTPUT_IN_USE.exception(
            "%s holds %s, which is no part of this export. Give an empty folder"
                .formatted(folder, other.get()));
      }
    }
  }

  private Map<String, String> flags() {
    Map<String, String> flags = new TreeMap<>(Map.of("format", encoding.format().toString()));
    if (encoding.format() == Format.CSV) {
      flags.put(ESCAPE_FORMULAS, Boolean.toString(encoding.csv().escapeFormulas()));
      flags.put("null-text", encoding.csv().nullText());
    } else if (!encoding.format().isText()) {
      flags.put("decimal-scale", Integer.toString(encoding.decimals().scale()));
    }
    return flags;
  }

  private Path unfinished(int number) {
    return folder.resolve(UNFINISHED + "-" + number);
  }

  private Path part(int number) {
    return folder.resolve(nameOf(number));
  }

  private String nameOf(int number) {
    return String.format(Locale.ROOT, "part-%05d.%s", number, encoding.format());
  }

  private QueryException cannotResume(String why) {
    return ClientError.SORTED_CANNOT_RESUME.exception("the export in " + folder + " " + why);
  }

  /** The error for a failure to write to a folder. Most of Java's own name only the file. */
  public static QueryException failure(Path folder, IOException cause) {
    String reason =
        cause instanceof AccessDeniedException
            ? "permission denied"
            : cause instanceof FileAlreadyExistsException
                ? cause.getMessage() + " is a file"
                : cause.getMessage();
    return ClientError.SORTED_OUTPUT_FAILED.exception(
        "cannot write to %s: %s. Any parts there are whole".formatted(folder, reason), cause);
  }
}
