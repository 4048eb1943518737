package io.pinotsorted.core.memory;

import io.pinotsorted.core.error.SortedError;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.pinot.spi.exception.QueryException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes spill files. Each is readable by its owner alone and loses its name before a row is written
 * to it, so the system frees it when the process ends, however that happens.
 */
final class SpillFolder {
  private static final Logger LOGGER = LoggerFactory.getLogger(SpillFolder.class);
  private static final String PREFIX = "pinot-sorted-";
  private static final String SUFFIX = ".spill";

  private final Path path;

  SpillFolder(Path path) {
    this.path = path;
  }

  /**
   * Removes the files of a process that died between making one and unlinking it. A process that
   * shares the folder is not harmed: it never uses a name again. A bad folder only warns, because
   * most queries never spill.
   */
  void prepare() {
    try {
      createFile().close();
      try (DirectoryStream<Path> leftovers =
          Files.newDirectoryStream(path, PREFIX + "*" + SUFFIX)) {
        for (Path leftover : leftovers) {
          if (Files.isRegularFile(leftover) && Files.isWritable(leftover)) {
            Files.deleteIfExists(leftover);
          }
        }
      }
    } catch (IOException | DirectoryIteratorException e) {
      LOGGER.warn("Queries that need to spill may fail. {}", describe(e));
    }
  }

  RandomAccessFile createFile() throws IOException {
    if (!Files.isDirectory(path)) {
      Files.createDirectories(path);
    }
    Path file = Files.createTempFile(path, PREFIX, SUFFIX);
    try {
      // Not a FileChannel, which an interrupt closes and which leaves direct buffers on threads.
      return new RandomAccessFile(file.toFile(), "rw");
    } finally {
      Files.deleteIfExists(file);
    }
  }

  QueryException failure(IOException cause) {
    return SortedError.SORTED_SPILL_FAILED.exception(describe(cause), cause);
  }

  private String describe(Exception cause) {
    return "Cannot use the spill folder %s (%s): %s"
        .formatted(path, Resources.SPILL_DIR_KEY.fullName(), cause);
  }
}
