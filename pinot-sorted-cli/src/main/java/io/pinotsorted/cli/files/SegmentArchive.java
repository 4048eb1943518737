package io.pinotsorted.cli.files;

import static io.pinotsorted.client.error.ClientError.SORTED_BAD_ARCHIVE;

import com.google.common.io.ByteStreams;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Locale;
import java.util.regex.Pattern;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;
import org.apache.commons.compress.archivers.tar.TarConstants;
import org.apache.commons.compress.compressors.CompressorException;
import org.apache.commons.compress.compressors.CompressorStreamFactory;
import org.apache.commons.io.FileUtils;
import org.apache.pinot.spi.exception.QueryException;

/**
 * Unpacks a tar file, plain or compressed, within limits. Only plain files and folders are ever
 * created, so no entry can reach outside through a link.
 *
 * @param maxBytes the most that one archive may unpack to
 */
record SegmentArchive(long maxBytes, int maxEntries) {
  static final SegmentArchive DEFAULT_LIMITS = new SegmentArchive(32L << 30, 100_000);

  private static final Pattern ARCHIVE_NAME =
      Pattern.compile(".*\\.(tgz|tar|tar\\.(gz|lz4|zst|compressed))");
  private static final int MAX_PADDING_BYTES = 1 << 20;

  /**
   * A deep store names archives after their segments, with no extension, so the content counts too.
   * A compressed file that cannot be read counts as well: it may be a damaged segment.
   */
  static boolean isArchive(Path file) throws IOException {
    if (ARCHIVE_NAME.matcher(file.getFileName().toString().toLowerCase(Locale.ROOT)).matches()) {
      return true;
    }
    try (InputStream raw = new BufferedInputStream(Files.newInputStream(file))) {
      try (InputStream content = decompress(raw)) {
        byte[] header = content.readNBytes(TarConstants.DEFAULT_RCDSIZE);
        return TarArchiveInputStream.matches(header, header.length);
      } catch (IOException damaged) {
        return true;
      }
    }
  }

  void unpack(Path archive, Path target) {
    try (InputStream raw = new BufferedInputStream(Files.newInputStream(archive), 1 << 16);
        InputStream content = decompress(raw);
        TarArchiveInputStream tar = new TarArchiveInputStream(content)) {
      long room = Files.getFileStore(target).getUsableSpace();
      long bytes = 0;
      int entries = 0;
      for (TarArchiveEntry entry = tar.getNextEntry(); entry != null; entry = tar.getNextEntry()) {
        if (++entries > maxEntries) {
          throw refusal(archive, "it has more than " + maxEntries + " entries");
        }
        if (entry.getSize() > maxBytes - bytes) {
          throw refusal(
              archive, "it unpacks to more than " + FileUtils.byteCountToDisplaySize(maxBytes));
        }
        bytes += entry.getSize();
        if (bytes > room) {
          throw refusal(archive, "there is no room in " + target + " (see java.io.tmpdir)");
        }
        extract(archive, entry, tar, target);
      }
      if (entries == 0) {
        throw refusal(archive, "it is empty, or not a tar file");
      }
      // The compressor checks its checksum only at the end of its stream.
      ByteStreams.exhaust(ByteStreams.limit(content, MAX_PADDING_BYTES));
    } catch (IOException | InvalidPathException e) {
      throw SORTED_BAD_ARCHIVE.exception(
          "cannot unpack %s: it is damaged or unreadable (%s)".formatted(archive, e), e);
    }
  }

  private static void extract(Path archive, TarArchiveEntry entry, InputStream data, Path target)
      throws IOException {
    Path path = target.resolve(entry.getName()).normalize();
    if (!path.startsWith(target)) {
      throw refusal(archive, "its entry '" + entry.getName() + "' points outside the archive");
    }
    if (!entry.isCheckSumOK()) {
      throw refusal(archive, "it is damaged, or not a tar file");
    }
    byte kind = entry.getLinkFlag();
    if (entry.isDirectory()) {
      Files.createDirectories(path);
    } else if ((kind == TarConstants.LF_NORMAL || kind == TarConstants.LF_OLDNORM)
        && !entry.isSparse()) {
      Files.createDirectories(path.getParent());
      Files.copy(data, path);
    } else {
      throw refusal(archive, "its entry '" + entry.getName() + "' is not a plain file or folder");
    }
  }

  private static InputStream decompress(InputStream raw) throws IOException {
    String format;
    try {
      format = CompressorStreamFactory.detect(raw);
    } catch (CompressorException notCompressed) {
      return raw;
    }
    return switch (format) {
      case CompressorStreamFactory.GZIP,
          CompressorStreamFactory.LZ4_FRAMED,
          CompressorStreamFactory.ZSTANDARD ->
          new CompressorStreamFactory(true).createCompressorInputStream(format, raw);
      default -> raw;
    };
  }

  private static QueryException refusal(Path archive, String reason) {
    return SORTED_BAD_ARCHIVE.exception("cannot unpack " + archive + ": " + reason);
  }
}
