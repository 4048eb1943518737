package io.pinotsorted.cli.files;

import static io.pinotsorted.client.error.ClientError.SORTED_BAD_SEGMENT;

import com.google.common.base.Throwables;
import java.io.IOException;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.apache.pinot.segment.local.indexsegment.immutable.ImmutableSegmentLoader;
import org.apache.pinot.segment.spi.ImmutableSegment;
import org.apache.pinot.segment.spi.SegmentMetadata;
import org.apache.pinot.segment.spi.V1Constants;
import org.apache.pinot.segment.spi.datasource.DataSource;
import org.apache.pinot.segment.spi.store.SegmentDirectoryPaths;
import org.apache.pinot.spi.utils.ReadMode;

/** Recognises and opens one segment folder, of format v1 or v3. */
final class SegmentLoader {
  private static final List<String> SEGMENT_FILES =
      List.of(
          V1Constants.MetadataKeys.METADATA_FILE_NAME,
          V1Constants.SEGMENT_CREATION_META,
          V1Constants.INDEX_FILE_NAME,
          V1Constants.INDEX_MAP_FILE_NAME);

  private SegmentLoader() {}

  /** Any one of a segment's files is enough, so that a damaged segment is not taken for a stray. */
  static boolean isSegment(Path folder) {
    return Files.isDirectory(folder)
        && SEGMENT_FILES.stream().anyMatch(name -> Files.exists(contents(folder).resolve(name)));
  }

  /**
   * Fills {@code mirror} with links to the segment's files. Pinot maps index files read-only, but
   * adds files of its own as it loads, such as a text index's id mapping. Those land in the mirror.
   */
  static void mirror(Path segment, Path mirror) throws IOException {
    try (Stream<Path> walk = Files.walk(segment, FileVisitOption.FOLLOW_LINKS)) {
      for (Path source : walk.toList()) {
        Path target = mirror.resolve(segment.relativize(source));
        if (Files.isDirectory(source)) {
          Files.createDirectories(target);
        } else {
          linkOrCopy(source.toAbsolutePath(), target);
        }
      }
    }
  }

  /**
   * @param folder a folder that is ours to write to
   * @param origin what the user knows the segment as
   */
  static ImmutableSegment load(Path folder, Path origin) {
    try {
      if (!Files.exists(contents(folder).resolve(V1Constants.MetadataKeys.METADATA_FILE_NAME))) {
        throw new IOException("it has no " + V1Constants.MetadataKeys.METADATA_FILE_NAME);
      }
      ImmutableSegment segment = ImmutableSegmentLoader.load(folder.toFile(), ReadMode.mmap);
      if (lacksIndexes(segment)) {
        segment.destroy();
        throw new IOException("some of its indexes are missing");
      }
      return segment;
    } catch (Exception | InternalError | AssertionError e) {
      // A read past the end of a truncated, mapped file arrives as an InternalError.
      Throwable cause = Throwables.getRootCause(e);
      String reason = cause.getMessage() == null ? cause.toString() : cause.getMessage();
      throw SORTED_BAD_SEGMENT.exception(
          "the segment %s is damaged or unreadable: %s"
              .formatted(origin, reason.replace(folder.toString(), origin.toString())),
          e);
    }
  }

  /** Pinot loads a segment whose index map is cut short, and fails only when it reads a column. */
  private static boolean lacksIndexes(ImmutableSegment segment) {
    SegmentMetadata metadata = segment.getSegmentMetadata();
    if (metadata.getTotalDocs() == 0) {
      return false;
    }
    boolean anyValues = false;
    for (String column : segment.getPhysicalColumnNames()) {
      DataSource source = segment.getDataSource(column);
      if (metadata.getColumnMetadataFor(column).hasDictionary() && source.getDictionary() == null) {
        return true;
      }
      // One column may do without a forward index, but not all.
      anyValues |= source.getForwardIndex() != null;
    }
    return !anyValues;
  }

  private static Path contents(Path folder) {
    return SegmentDirectoryPaths.findSegmentDirectory(folder.toFile()).toPath();
  }

  private static void linkOrCopy(Path source, Path target) throws IOException {
    try {
      Files.createSymbolicLink(target, source);
    } catch (IOException | UnsupportedOperationException noLinksHere) {
      Files.copy(source, target);
    }
  }
}
