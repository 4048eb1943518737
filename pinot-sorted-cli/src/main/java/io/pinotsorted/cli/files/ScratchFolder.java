package io.pinotsorted.cli.files;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A private temporary folder that goes when it is closed, or when the process is interrupted. */
public final class ScratchFolder implements AutoCloseable {
  private static final Logger LOGGER = LoggerFactory.getLogger(ScratchFolder.class);
  private static final int DELETE_ATTEMPTS = 5;

  private final Path path;
  private final Thread exitHook = new Thread(this::delete);

  public ScratchFolder() throws IOException {
    path = Files.createTempDirectory("pinot-sorted-").toAbsolutePath().normalize();
    Runtime.getRuntime().addShutdownHook(exitHook);
  }

  public Path path() {
    return path;
  }

  public Path newFolder() throws IOException {
    return Files.createTempDirectory(path, "");
  }

  @Override
  public void close() {
    delete();
    try {
      Runtime.getRuntime().removeShutdownHook(exitHook);
    } catch (IllegalStateException e) {
      LOGGER.debug("The process is already exiting", e);
    }
  }

  /** Never follows links. Retries, since at exit another thread may still be adding files. */
  private synchronized void delete() {
    for (int attempt = 1; attempt <= DELETE_ATTEMPTS && Files.exists(path); attempt++) {
      try {
        MoreFiles.deleteRecursively(path, RecursiveDeleteOption.ALLOW_INSECURE);
      } catch (IOException e) {
        if (attempt == DELETE_ATTEMPTS) {
          LOGGER.warn("Cannot remove {}", path, e);
        }
      }
    }
  }
}
