package io.pinotsorted.bench.engine;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertNotSame;
import static org.testng.Assert.assertSame;
import static org.testng.Assert.assertTrue;
import static org.testng.Assert.expectThrows;

import io.pinotsorted.cli.files.ScratchFolder;
import io.pinotsorted.orderby.SortedSelectionPlanMaker;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.apache.pinot.core.plan.maker.InstancePlanMakerImplV2;
import org.testng.annotations.Test;

public class BaselinePlanMakerTest {
  /** This build's plan maker and core, which serve as a release of their own. */
  public static List<Path> thisBuild() {
    return Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
        .filter(entry -> entry.matches(".*(pinot-streaming-orderby|pinot-sorted-core)\\b.*"))
        .map(Path::of)
        .toList();
  }

  @Test
  public void aReleaseSharesPinotsClassesButNoneOfThePlugins() {
    Class<?> loaded = BaselinePlanMaker.load(thisBuild()).getClass();
    assertEquals(loaded.getName(), SortedSelectionPlanMaker.class.getName());
    assertNotSame(loaded, SortedSelectionPlanMaker.class);
    assertSame(loaded.getSuperclass(), InstancePlanMakerImplV2.class);
    assertSame(BaselinePlanMaker.load(thisBuild()).getClass(), loaded);
  }

  @Test
  public void thisBuildNeverFillsInForAMissingClass() throws IOException {
    String file = SortedSelectionPlanMaker.class.getName().replace('.', '/') + ".class";
    try (ScratchFolder scratch = new ScratchFolder()) {
      Path planMakerAlone = scratch.newFolder();
      FileUtils.copyURLToFile(
          ClassLoader.getSystemResource(file), planMakerAlone.resolve(file).toFile());
      for (Path partial : List.of(scratch.newFolder(), planMakerAlone)) {
        String message =
            expectThrows(
                    IllegalArgumentException.class, () -> BaselinePlanMaker.load(List.of(partial)))
                .getMessage();
        assertTrue(message.contains("ClassNotFoundException: io.pinotsorted."), message);
      }
    }
  }
}
