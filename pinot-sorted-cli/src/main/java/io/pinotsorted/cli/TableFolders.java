package io.pinotsorted.cli;

import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.apache.commons.lang3.StringUtils;
import org.apache.pinot.spi.utils.builder.TableNameBuilder;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParameterException;

/** Reads {@code --table NAME=DIR} arguments. */
final class TableFolders {
  private TableFolders() {}

  static Map<String, Path> parse(CommandSpec command, List<String> arguments) {
    Map<String, Path> folders = new LinkedHashMap<>();
    Set<String> seen = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    for (String argument : arguments) {
      String name = StringUtils.substringBefore(argument, '=').strip();
      String folder = StringUtils.substringAfter(argument, '=');
      if (name.isEmpty() || folder.isEmpty()) {
        throw new ParameterException(
            command.commandLine(), "--table takes NAME=DIR, but was given '" + argument + "'");
      }
      if (!seen.add(TableNameBuilder.extractRawTableName(name))) {
        throw new ParameterException(
            command.commandLine(),
            "--table names '" + name + "' twice; give each table one folder");
      }
      // Not every shell expands a tilde that follows an equals sign.
      folders.put(
          name,
          folder.startsWith("~/")
              ? Path.of(System.getProperty("user.home"), folder.substring(2))
              : Path.of(folder));
    }
    return folders;
  }
}
