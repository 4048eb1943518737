package io.pinotsorted.core.memory;

import java.io.IOException;
import java.io.RandomAccessFile;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A private, append-only file whose bytes count against the disk budgets until it is closed. */
public final class SpillFile implements AutoCloseable {
  private static final Logger LOGGER = LoggerFactory.getLogger(SpillFile.class);

  private final Workspace workspace;
  private final SpillFolder folder;
  private final RandomAccessFile file;
  private long size;

  SpillFile(Workspace workspace, SpillFolder folder) {
    this.workspace = workspace;
    this.folder = folder;
    try {
      this.file = folder.createFile();
    } catch (IOException e) {
      throw folder.failure(e);
    }
  }

  public long size() {
    return size;
  }

  /** Returns the offset at which the bytes start. */
  public long append(byte[] bytes, int length) {
    workspace.takeDisk(length);
    long offset = size;
    size += length;
    try {
      synchronized (file) {
        file.seek(offset);
        file.write(bytes, 0, length);
      }
    } catch (IOException e) {
      throw folder.failure(e);
    }
    return offset;
  }

  public void read(long offset, byte[] bytes, int length) {
    try {
      synchronized (file) {
        file.seek(offset);
        file.readFully(bytes, 0, length);
      }
    } catch (IOException e) {
      throw folder.failure(e);
    }
  }

  @Override
  public void close() {
    closeHandle();
    workspace.onClosed(this, size);
  }

  /** Locked, or a write under way on another thread could reach the descriptor's next owner. */
  void closeHandle() {
    try {
      synchronized (file) {
        file.close();
      }
    } catch (IOException e) {
      LOGGER.warn("Cannot close a spill file", e);
    }
  }
}
