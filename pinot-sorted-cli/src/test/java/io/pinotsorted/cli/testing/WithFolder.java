package io.pinotsorted.cli.testing;

import io.pinotsorted.cli.files.ScratchFolder;
import java.io.IOException;
import java.nio.file.Path;
import org.testng.annotations.AfterClass;
import org.testng.annotations.BeforeClass;

/** Gives a test class a temporary folder. */
public abstract class WithFolder {
  private ScratchFolder scratch;

  @BeforeClass
  protected final void createFolder() throws IOException {
    scratch = new ScratchFolder();
  }

  @AfterClass(alwaysRun = true)
  protected final void removeFolder() {
    scratch.close();
  }

  protected final Path newFolder() throws IOException {
    return scratch.newFolder();
  }
}
