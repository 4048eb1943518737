package io.pinotsorted.it.suite;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import io.pinotsorted.it.cluster.BuildOutput;
import io.pinotsorted.it.cluster.NodeSetup;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.testng.annotations.Test;

/** What the jar must be like to load beside Pinot's distribution, which the local nodes are not. */
public class PackagedJarIT {
  /** The distribution has these only under {@code org.apache.pinot.shaded}. */
  private static final List<String> RELOCATED =
      List.of("com/google/common/", "com/fasterxml/jackson/");

  @Test
  public void namesNoLibraryThatPinotsDistributionRelocates() throws IOException {
    List<String> offenders = new ArrayList<>();
    classes()
        .forEach(
            (name, bytes) ->
                RELOCATED.stream()
                    .filter(bytes::contains)
                    .forEach(library -> offenders.add(name + " uses " + library)));
    assertTrue(offenders.isEmpty(), String.join("\n", offenders));
  }

  @Test
  public void holdsBothEntryPointsAndNoOneElsesClasses() throws IOException {
    Set<String> names = classes().keySet();
    for (Map<String, String> lines : List.of(NodeSetup.SERVER_LINES, NodeSetup.BROKER_LINES)) {
      lines.values().stream()
          .filter(value -> value.startsWith("io.pinotsorted."))
          .forEach(name -> assertTrue(names.contains(name.replace('.', '/') + ".class"), name));
    }
    assertEquals(
        names.stream().filter(name -> !name.startsWith("io/pinotsorted/")).toList(), List.of());
  }

  @Test
  public void eachJarHasEveryClassOfOursThatItNames() throws IOException {
    Pattern ours = Pattern.compile("io/pinotsorted/[\\w/$-]+");
    for (Path jar : List.of(BuildOutput.pluginJar(), planMakerJar())) {
      Map<String, String> classes = classes(jar);
      Set<String> missing = new TreeSet<>();
      classes
          .values()
          .forEach(
              bytes -> ours.matcher(bytes).results().forEach(name -> missing.add(name.group())));
      // A constant may run on into the bytes of the next one.
      missing.removeIf(
          name ->
              classes.containsKey(name + ".class")
                  || classes.containsKey(StringUtils.chop(name) + ".class"));
      assertEquals(missing, Set.of(), jar.toString());
    }
  }

  private static Path planMakerJar() throws IOException {
    try (DirectoryStream<Path> jars =
        Files.newDirectoryStream(
            BuildOutput.inCheckout("pinot-streaming-orderby/target"),
            "pinot-streaming-orderby-*.jar")) {
      return jars.iterator().next();
    }
  }

  private static Map<String, String> classes() throws IOException {
    return classes(BuildOutput.pluginJar());
  }

  /** Each class file as text, in which its constant pool can be searched. */
  private static Map<String, String> classes(Path file) throws IOException {
    Map<String, String> classes = new TreeMap<>();
    try (JarFile jar = new JarFile(file.toFile())) {
      for (JarEntry entry : Collections.list(jar.entries())) {
        if (entry.getName().endsWith(".class")) {
          classes.put(
              entry.getName(), new String(jar.getInputStream(entry).readAllBytes(), ISO_8859_1));
        }
      }
    }
    return classes;
  }
}
