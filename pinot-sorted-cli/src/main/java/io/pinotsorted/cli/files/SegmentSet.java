package io.pinotsorted.cli.files;

import static io.pinotsorted.client.error.ClientError.SORTED_BAD_SEGMENT;
import static io.pinotsorted.client.error.ClientError.SORTED_NO_SEGMENTS;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.pinot.segment.spi.IndexSegment;
import org.apache.pinot.segment.spi.SegmentMetadata;
import org.apache.pinot.spi.data.FieldSpec;
import org.apache.pinot.spi.data.Schema;

/**
 * The segments under one path, opened: folders and archives, directly inside it or one level down.
 * The path may also be a single segment. Nothing under it is ever written to.
 */
public final class SegmentSet implements AutoCloseable {
  private static final int MAX_DEPTH = 2;
  private static final int MAX_STRAYS_NAMED = 5;

  /** What Pinot leaves beside segments: reload backups, and the metadata of a push. */
  private static final Pattern LEFTOVER =
      Pattern.compile(".*\\.(segment\\.(bak|tmp)|metadata\\.tar\\.gz)");

  private record Opened(IndexSegment segment, Path origin) {}

  private final ScratchFolder scratch;
  private final Consumer<String> notes;
  private final Map<String, Opened> byName = new TreeMap<>();
  private final List<Path> strays = new ArrayList<>();
  private final Schema schema = new Schema();

  private SegmentSet(Consumer<String> notes) throws IOException {
    this.scratch = new ScratchFolder();
    this.notes = notes;
  }

  /** {@code notes} is told of whatever was passed over. */
  public static SegmentSet open(Path root, Consumer<String> notes) throws IOException {
    if (!Files.exists(root)) {
      throw SORTED_NO_SEGMENTS.exception(root + " does not exist");
    }
    SegmentSet set = new SegmentSet(notes);
    try {
      set.search(root, 0);
      set.finish(root);
      return set;
    } catch (RuntimeException e) {
      set.close();
      throw e;
    }
  }

  /** In order of name. */
  public List<IndexSegment> segments() {
    return byName.values().stream().map(Opened::segment).toList();
  }

  /** Every column of any segment. */
  public Schema schema() {
    return schema;
  }

  @Override
  public void close() {
    segments().forEach(IndexSegment::destroy);
    byName.clear();
    scratch.close();
  }

  private void search(Path path, int depth) {
    try {
      if (depth > 0 && LEFTOVER.matcher(path.getFileName().toString()).matches()) {
        strays.add(path);
      } else if (SegmentLoader.isSegment(path)) {
        Path mirror = scratch.newFolder();
        SegmentLoader.mirror(path, mirror);
        add(SegmentLoader.load(mirror, path), path);
      } else if (Files.isDirectory(path) && depth < MAX_DEPTH) {
        for (Path child : children(path)) {
          search(child, depth + 1);
        }
      } else if (Files.isRegularFile(path) && SegmentArchive.isArchive(path)) {
        Path unpacked = scratch.newFolder();
        SegmentArchive.DEFAULT_LIMITS.unpack(path, unpacked);
        if (addUnpacked(unpacked, path, 0) == 0) {
          strays.add(path);
        }
      } else {
        strays.add(path);
      }
    } catch (IOException | UncheckedIOException e) {
      throw SORTED_BAD_SEGMENT.exception("cannot read " + path + " (" + e + ")", e);
    }
  }

  private int addUnpacked(Path folder, Path archive, int depth) throws IOException {
    if (SegmentLoader.isSegment(folder)) {
      add(SegmentLoader.load(folder, archive), archive);
      return 1;
    }
    int found = 0;
    if (Files.isDirectory(folder) && depth < MAX_DEPTH) {
      for (Path child : children(folder)) {
        found += addUnpacked(child, archive, depth + 1);
      }
    }
    return found;
  }

  /** Hidden entries are checksums and other tools' metadata, even when named like an archive. */
  private static List<Path> children(Path folder) throws IOException {
    try (Stream<Path> list = Files.list(folder)) {
      return list.filter(path -> !path.getFileName().toString().startsWith(".")).sorted().toList();
    }
  }

  private void add(IndexSegment segment, Path origin) {
    String name = segment.getSegmentName();
    SegmentMetadata metadata = segment.getSegmentMetadata();
    Opened earlier = byName.putIfAbsent(name, new Opened(segment, origin));
    if (earlier == null) {
      return;
    }
    boolean copy =
        Objects.equals(metadata.getCrc(), earlier.segment().getSegmentMetadata().getCrc());
    segment.destroy();
    if (!copy) {
      throw SORTED_BAD_SEGMENT.exception(
          "%s and %s are different segments with one name, '%s'. Remove one"
              .formatted(earlier.origin(), origin, name));
    }
    notes.accept("Skipped %s: it is a copy of %s".formatted(origin, earlier.origin()));
  }

  private void finish(Path root) {
    if (byName.isEmpty()) {
      throw SORTED_NO_SEGMENTS.exception(
          root
              + " holds no Pinot segments. Expected segment folders (with metadata.properties or"
              + " v3/) or .tar.gz files, in it or one level down");
    }
    Map<String, Path> firstSeenIn = new HashMap<>();
    for (Opened opened : byName.values()) {
      for (FieldSpec field : opened.segment().getSegmentMetadata().getSchema().getAllFieldSpecs()) {
        Path first = firstSeenIn.putIfAbsent(field.getName(), opened.origin());
        if (first == null) {
          schema.addField(field);
        } else if (!typeOf(field).equals(typeOf(schema.getFieldSpecFor(field.getName())))) {
          throw SORTED_BAD_SEGMENT.exception(
              "the column '%s' is %s in %s but %s in %s"
                  .formatted(
                      field.getName(),
                      typeOf(schema.getFieldSpecFor(field.getName())),
                      first,
                      typeOf(field),
                      opened.origin()));
        }
      }
    }
    if (!strays.isEmpty()) {
      notes.accept(
          "Skipped in %s, as not segments: %s%s"
              .formatted(
                  root,
                  String.join(
                      ", ",
                      strays.stream()
                          .limit(MAX_STRAYS_NAMED)
                          .map(stray -> root.relativize(stray).toString())
                          .toList()),
                  strays.size() > MAX_STRAYS_NAMED
                      ? " and " + (strays.size() - MAX_STRAYS_NAMED) + " more"
                      : ""));
    }
  }

  private static String typeOf(FieldSpec field) {
    return (field.isSingleValueField() ? "" : "multi-value ") + field.getDataType();
  }
}
