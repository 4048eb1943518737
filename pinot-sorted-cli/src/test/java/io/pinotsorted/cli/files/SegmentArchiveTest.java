package io.pinotsorted.cli.files;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertTrue;
import static org.testng.Assert.expectThrows;

import io.pinotsorted.cli.testing.Command;
import io.pinotsorted.cli.testing.WithFolder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;
import org.apache.commons.compress.archivers.tar.TarConstants;
import org.apache.pinot.spi.exception.QueryException;
import org.testng.annotations.BeforeMethod;
import org.testng.annotations.Test;

/** Every path here is inside the test's own temporary folder, also those that must be refused. */
public class SegmentArchiveTest extends WithFolder {
  private static final SegmentArchive LIMITS = new SegmentArchive(1000, 3);

  private Path outside;
  private Path target;

  @BeforeMethod
  void makeFolders() throws IOException {
    outside = newFolder();
    target = Files.createDirectory(outside.resolve("target"));
  }

  @Test
  public void anArchiveAtItsLimitsUnpacks() throws IOException {
    LIMITS.unpack(archive(file("s/a", 600), file("s/b", 400), file("./s/../c", 0)), target);
    assertEquals(Files.size(target.resolve("s/a")), 600);
    assertTrue(Files.exists(target.resolve("c")));
  }

  @Test
  public void oneByteOrEntryMoreIsRefusedBeforeItIsWritten() throws IOException {
    assertRefused("unpacks to more than 1000 bytes", file("a", 600), file("b", 401));
    assertFalse(Files.exists(target.resolve("b")));
    assertRefused("more than 3 entries", file("c", 0), file("d", 0), file("e", 0), file("f", 0));
    assertFalse(Files.exists(target.resolve("f")));
  }

  @Test
  public void noEntryIsWrittenOutsideTheFolder() throws IOException {
    for (String name : List.of("../out", "s/../../out", "../target2/out", outside + "/out")) {
      assertRefused("points outside the archive", file(name, 1));
    }
    for (byte kind :
        new byte[] {TarConstants.LF_SYMLINK, TarConstants.LF_LINK, TarConstants.LF_FIFO}) {
      TarArchiveEntry link = new TarArchiveEntry("link", kind);
      link.setLinkName(outside.toString());
      assertRefused("not a plain file or folder", link, file("link/out", 1));
    }
    try (Stream<Path> all = Files.walk(outside)) {
      assertEquals(all.toList(), List.of(outside, target));
    }
  }

  @Test
  public void aWrongChecksumIsNoticed() throws IOException {
    Path archive = archive(file("a", 10));
    byte[] bytes = Files.readAllBytes(archive);
    bytes[bytes.length - 6] ^= 1;
    Files.write(archive, bytes);
    Command.assertContains(
        expectThrows(QueryException.class, () -> LIMITS.unpack(archive, target)).getMessage(),
        "damaged");
  }

  private void assertRefused(String reason, TarArchiveEntry... entries) throws IOException {
    Path archive = archive(entries);
    QueryException refusal =
        expectThrows(QueryException.class, () -> LIMITS.unpack(archive, target));
    Command.assertContains(refusal.getMessage(), "SORTED_BAD_ARCHIVE", archive.toString(), reason);
  }

  private static TarArchiveEntry file(String name, int size) {
    TarArchiveEntry entry = new TarArchiveEntry(name, true);
    entry.setSize(size);
    return entry;
  }

  private Path archive(TarArchiveEntry... entries) throws IOException {
    Path file = newFolder().resolve("segment.tar.gz");
    try (var tar = new TarArchiveOutputStream(new GZIPOutputStream(Files.newOutputStream(file)))) {
      tar.setLongFileMode(TarArchiveOutputStream.LONGFILE_POSIX);
      for (TarArchiveEntry entry : entries) {
        tar.putArchiveEntry(entry);
        tar.write(new byte[(int) entry.getSize()]);
        tar.closeArchiveEntry();
      }
    }
    return file;
  }
}
