package io.pinotsorted.it.manual;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertTrue;

import io.pinotsorted.core.config.KnownKeys;
import io.pinotsorted.core.config.ServerKey;
import io.pinotsorted.core.config.Spelling;
import io.pinotsorted.planner.control.LiveMode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.Field;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.testng.annotations.Test;

/**
 * The manual's options and errors are those of the code. Names are taken from the sources, so that
 * those behind the multi-stage profile count in every build.
 */
public class ReferencePagesTest {
  private static final Path ROOT = Path.of("..").toAbsolutePath().normalize();
  private static final String OPTIONS = read(ROOT.resolve("docs/options.md"));
  private static final List<Path> SOURCES = sources();

  @Test
  public void everyOptionAndKeyIsListedAndNoOther() {
    Set<String> inCode = inSources("new QueryOption<>\\(\\s*\"((?:sorted|streaming|merge_)\\w+)\"");
    inCode.addAll(inSources("new ServerKey<>\\(\\s*(?:\"[\\w.]+\",\\s*)?\"([\\w.]+)\""));
    assertTrue(inCode.contains("sortedJoinFallback") && inCode.contains("sorted.spill.dir"));
    assertEquals(
        matches("`(?:pinot\\.broker\\.)?((?:sorted|streaming|merge_)[\\w.]+)`", OPTIONS), inCode);
  }

  /** A switch that is {@code DISABLED} takes these out of a query, so none may be missing. */
  @Test
  public void spellingKnowsEveryOption() {
    assertEquals(
        new TreeSet<>(Spelling.OPTIONS), matches("`((?:sorted|streaming)[A-Z]\\w+)`", OPTIONS));
  }

  /** A key that is missing from the list would stop every node that is given it. */
  @Test
  public void theKnownKeysAreThoseThatTheCodeReads() {
    Set<String> read = new TreeSet<>(Set.of(LiveMode.CLUSTER_KEY));
    inSources("new ServerKey<>\\(\\s*\"((?!pinot)[\\w.]+)\"")
        .forEach(name -> read.add("pinot.server.query.executor." + name));
    inSources("new ServerKey<>\\(\\s*\"pinot.broker.\",\\s*\"([\\w.]+)\"")
        .forEach(name -> read.add("pinot.broker." + name));
    assertEquals(new TreeSet<>(KnownKeys.fullNames()), read);
  }

  @Test
  public void defaultsAreThoseOfTheKeys() throws IllegalAccessException {
    List<ServerKey<?>> keys = keysOnTheClassPath();
    assertFalse(keys.isEmpty());
    for (ServerKey<?> key : keys) {
      // A default that depends on the machine is given in words.
      String cell = Pattern.quote(key.name()) + "` \\| `([^`]+)` \\|";
      for (String stated : matches(cell, OPTIONS)) {
        assertEquals(
            key.syntax().parser().apply(stated), Optional.of(key.defaultValue()), key.name());
      }
    }
  }

  @Test
  public void everyErrorIsListedAndNoOther() {
    Set<String> inCode = new TreeSet<>();
    SOURCES.stream()
        .map(ReferencePagesTest::read)
        .filter(source -> source.contains("implements ErrorCode"))
        .forEach(source -> inCode.addAll(matches("(?m)^  (SORTED_\\w+)", source)));
    assertEquals(matches("(?m)^\\| `(SORTED_\\w+)`", read(ROOT.resolve("docs/errors.md"))), inCode);
  }

  private static List<ServerKey<?>> keysOnTheClassPath() throws IllegalAccessException {
    List<ServerKey<?>> keys = new ArrayList<>();
    for (Path source : SOURCES) {
      if (read(source).contains("new ServerKey<>")) {
        for (Field field : fieldsOf(source)) {
          if (field.getType() == ServerKey.class) {
            keys.add((ServerKey<?>) FieldUtils.readStaticField(field, true));
          }
        }
      }
    }
    return keys;
  }

  private static Field[] fieldsOf(Path source) {
    String name = source.toString().replaceAll(".*/java/|\\.java$", "").replace('/', '.');
    try {
      return Class.forName(name).getDeclaredFields();
    } catch (ClassNotFoundException e) {
      assertTrue(name.startsWith("io.pinotsorted.multistage."), name);
      return new Field[0];
    }
  }

  private static Set<String> inSources(String regex) {
    Set<String> found = new TreeSet<>();
    SOURCES.forEach(source -> found.addAll(matches(regex, read(source))));
    return found;
  }

  private static Set<String> matches(String regex, String text) {
    Set<String> found = new TreeSet<>();
    for (Matcher matcher = Pattern.compile(regex).matcher(text); matcher.find(); ) {
      found.add(matcher.group(1));
    }
    return found;
  }

  private static List<Path> sources() {
    try (Stream<Path> files = Files.walk(ROOT)) {
      return files.filter(file -> file.toString().matches(".*/src/main/java/.*\\.java")).toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static String read(Path file) {
    try {
      return Files.readString(file);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
