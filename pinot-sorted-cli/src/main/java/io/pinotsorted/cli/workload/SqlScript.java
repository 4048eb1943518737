package io.pinotsorted.cli.workload;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;

/** Cuts a text into statements. As in Pinot, a {@code SET} belongs to the next statement alone. */
final class SqlScript {
  private static final Pattern TOKEN =
      Pattern.compile(
          "(?s)(?<comment>(?:--|//)[^\\n]*+|/\\*.*?\\*/)|'[^']*+'|\"[^\"]*+\"|\\w++|\\S");
  private static final Pattern BLANK_LINES = Pattern.compile("(?<=\\n)(?=[ \\t]*\\n)");

  private SqlScript() {}

  /**
   * @param options its {@code SET} statements, by each one's name in lower case
   */
  record Part(int line, Map<String, String> options, String body) {}

  /** {@code firstLine} is the number of the text's first line in its file. */
  static List<Part> split(String text, int firstLine) {
    List<Part> parts = new ArrayList<>();
    Map<String, String> options = new LinkedHashMap<>();
    for (Tokens statement : statements(text, firstLine)) {
      if (statement.first().equalsIgnoreCase("SET")) {
        options.put(
            StringUtils.strip(statement.second(), "\"").toLowerCase(Locale.ROOT), statement.text());
      } else {
        parts.add(new Part(statement.line(), options, statement.text()));
        options = new LinkedHashMap<>();
      }
    }
    return parts;
  }

  /** Some editors run each paragraph by itself, so their users write no semicolons. */
  static List<Part> paragraphs(Part whole) {
    List<Part> parts = new ArrayList<>();
    int line = whole.line();
    for (String paragraph : BLANK_LINES.split(whole.body(), -1)) {
      parts.addAll(split(paragraph, line));
      line += StringUtils.countMatches(paragraph, '\n');
    }
    parts.get(0).options().putAll(whole.options());
    return parts;
  }

  /**
   * A statement's text runs from its first token to its last, so it has no comment at either end.
   */
  private record Tokens(int line, String first, String second, String text) {}

  private static List<Tokens> statements(String text, int firstLine) {
    List<Tokens> statements = new ArrayList<>();
    List<MatchResult> tokens = new ArrayList<>();
    int line = firstLine;
    int counted = 0;
    Matcher token = TOKEN.matcher(text);
    for (boolean more = true; more; ) {
      more = token.find();
      if (more && !token.group().equals(";")) {
        if (token.group("comment") == null) {
          tokens.add(token.toMatchResult());
        }
      } else if (!tokens.isEmpty()) {
        int start = tokens.get(0).start();
        line += StringUtils.countMatches(text.substring(counted, start), '\n');
        counted = start;
        statements.add(
            new Tokens(
                line,
                tokens.get(0).group(),
                tokens.size() > 1 ? tokens.get(1).group() : "",
                text.substring(start, tokens.get(tokens.size() - 1).end())));
        tokens.clear();
      }
    }
    return statements;
  }
}
