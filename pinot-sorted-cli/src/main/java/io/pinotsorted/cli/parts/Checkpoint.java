package io.pinotsorted.cli.parts;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.databind.JsonNode;
import io.pinotsorted.client.error.ClientError;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.apache.pinot.spi.utils.JsonUtils;
import org.jspecify.annotations.Nullable;

/**
 * The record of an export: a line of JSON for the query, and then one for each whole part. It is a
 * stored format, so a change needs a new version, and the old ones must still be read. Lines are
 * only appended, and one with no line feed does not count. The file is locked while it is open.
 */
final class Checkpoint implements AutoCloseable {
  static final String NAME = "_checkpoint";
  static final int PLAIN = 1;
  static final int WITH_CHECKSUMS = 2;

  private final Path path;
  private final FileChannel file;
  private final List<String> lines;

  /**
   * The first line.
   *
   * @param encoding the format, and the flags that change its bytes
   * @param columns each as its name and type
   * @param keyTypes the stored types of the {@code ORDER BY}'s keys
   */
  public record Header(
      int version,
      String sql,
      Map<String, String> encoding,
      long rowsPerFile,
      List<String> columns,
      List<DataType> keyTypes) {}

  /**
   * {@code lastKey} has each value as Pinot writes it. It is empty if the part is, or if the rows
   * have no order. Only version 2, which is for rows from a broker, has a {@code checksum}.
   */
  public record Part(
      long rows,
      long bytes,
      List<@Nullable String> lastKey,
      @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Long checksum) {}

  private Checkpoint(Path path, FileChannel file) throws IOException {
    this.path = path;
    this.file = file;
    String text = new String(Channels.newInputStream(file).readAllBytes(), UTF_8);
    this.lines = new ArrayList<>(text.substring(0, text.lastIndexOf('\n') + 1).lines().toList());
  }

  static Checkpoint open(Path folder) throws IOException {
    Path path = folder.resolve(NAME);
    FileChannel file =
        FileChannel.open(
            path, StandardOpenOption.CREATE, StandardOpenOption.READ, StandardOpenOption.WRITE);
    try {
      if (!tryLock(file)) {
        throw ClientError.SORTED_OUTPUT_IN_USE.exception("another export is writing to " + folder);
      }
      return new Checkpoint(path, file);
    } catch (IOException | RuntimeException e) {
      file.close();
      throw e;
    }
  }

  private static boolean tryLock(FileChannel file) throws IOException {
    try {
      return file.tryLock() != null;
    } catch (OverlappingFileLockException e) {
      return false;
    }
  }

  Optional<Header> header() {
    if (lines.isEmpty()) {
      return Optional.empty();
    }
    int version = parse(lines.get(0), JsonNode.class).path("version").asInt();
    if (version < PLAIN || version > WITH_CHECKSUMS) {
      throw ClientError.SORTED_CANNOT_RESUME.exception(
          "%s is of version %d, and this command reads those up to %d. Use the release that began the export"
              .formatted(path, version, WITH_CHECKSUMS));
    }
    return Optional.of(parse(lines.get(0), Header.class));
  }

  List<Part> parts() {
    return lines.stream().skip(1).map(line -> parse(line, Part.class)).toList();
  }

  int numParts() {
    return Math.max(0, lines.size() - 1);
  }

  /** The line is on disk when this returns. */
  void append(Record entry) throws IOException {
    String line = JsonUtils.objectToString(entry);
    Channels.newOutputStream(file).write((line + "\n").getBytes(UTF_8));
    file.force(false);
    lines.add(line);
  }

  /** Forgets later parts, and any line that was cut short. */
  void keepParts(int count) throws IOException {
    lines.subList(Math.min(lines.size(), 1 + count), lines.size()).clear();
    file.truncate(lines.stream().mapToLong(line -> line.getBytes(UTF_8).length + 1).sum());
    file.force(false);
  }

  /** An export that never began leaves nothing. */
  @Override
  public void close() throws IOException {
    try (file) {
      if (file.size() == 0) {
        Files.delete(path);
      }
    }
  }

  private <T> T parse(String line, Class<T> type) {
    try {
      return JsonUtils.stringToObject(line, type);
    } catch (IOException e) {
      throw ClientError.SORTED_CANNOT_RESUME.exception(
          path + " is damaged. Export to an empty folder", e);
    }
  }
}
