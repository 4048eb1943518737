package io.pinotsorted.client.sql;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;

/** Words the parser's failures, whose own messages list every token that the grammar allows. */
final class SyntaxErrors {
  private static final Pattern POSITION = Pattern.compile("at line (\\d+), column (\\d+)");

  /** Curly quotes, a no-break space and a backtick, which come with text that was pasted. */
  private static final Pattern LOOKALIKE = Pattern.compile("[\u2018\u2019\u201C\u201D\u00A0`]");

  private static final int MAX_QUOTED_CHARS = 30;

  private SyntaxErrors() {}

  static String describe(Throwable failure, String sql) {
    if (failure instanceof StackOverflowError) {
      return "the SQL is nested too deeply";
    }
    if (failure instanceof ClassCastException) {
      return "a SET value must be a number, true, false or text in single quotes";
    }
    String message = String.valueOf(failure.getMessage()).lines().findFirst().orElse("");
    if (message.contains("already exist")) {
      return "there is more than one statement; give one, after any SET options";
    }
    if (message.contains("statement not found")) {
      return "there is no SELECT";
    }
    Matcher position = POSITION.matcher(message);
    if (!position.find()) {
      return message + lookalikeIn("The SQL", sql).map(". "::concat).orElse("");
    }
    String line =
        sql.lines().skip(Math.max(0, Long.parseLong(position.group(1)) - 1)).findFirst().orElse("");
    String rest = StringUtils.substring(line, Integer.parseInt(position.group(2)) - 1);
    String advice =
        lookalikeIn("That line", line)
            .orElse("If a name there is a reserved word, put it in double quotes");
    return message.contains("<EOF>") || rest.isBlank()
        ? "the SQL ends too soon, " + position.group()
        : "cannot read the SQL %s: %s. %s"
            .formatted(position.group(), StringUtils.abbreviate(rest, MAX_QUOTED_CHARS), advice);
  }

  private static Optional<String> lookalikeIn(String where, String text) {
    return LOOKALIKE
        .matcher(text)
        .results()
        .findFirst()
        .map(
            found ->
                "%s holds a %s; use plain spaces, ' for text and \" for names"
                    .formatted(where, Character.getName(text.charAt(found.start()))));
  }
}
