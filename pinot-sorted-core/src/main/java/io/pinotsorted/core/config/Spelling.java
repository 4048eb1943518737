package io.pinotsorted.core.config;

import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.text.similarity.LevenshteinDistance;

/** Finds the name of ours that a user probably meant. */
public final class Spelling {
  /** Every query option of the manual, whichever module reads it. */
  public static final List<String> OPTIONS =
      List.of(
          "sortedExecution",
          "sortedSelectionMergeMode",
          "sortedSelectionMergeAutoMinSortedRatio",
          "sortedSelectionMergeBlockSize",
          "sortedSelectionMergeSingleStage",
          "streamingSortedMailboxReceive",
          "streamingSortedMailboxReceiveBlockSize",
          "sortedJoinFallback",
          "sortedAsofJoin",
          "sortedMemoryBytes",
          "sortedSpill",
          "sortedSpillBytes");

  private static final int SHORT_WORD = 4;
  private static final int LONG_WORD = 16;

  /** From this length, the start of a name stands for it. */
  private static final int LEAST_PREFIX = 8;

  private Spelling() {}

  public static boolean isOption(String name) {
    return OPTIONS.stream().anyMatch(name::equalsIgnoreCase);
  }

  /** A sentence for each of a query's options that is nearly one of ours. */
  public static List<String> ofOptions(Collection<String> names) {
    return names.stream()
        .flatMap(
            name ->
                nearMiss(name, OPTIONS).map(meant -> ignored("the option " + name, meant)).stream())
        .sorted()
        .toList();
  }

  public static String ignored(String typed, String meant) {
    return "%s is ignored: did you mean %s?".formatted(typed, meant);
  }

  /** Nothing if {@code typed} is far from every word, or is one of them in some letter case. */
  public static Optional<String> nearMiss(String typed, Collection<String> words) {
    if (words.stream().anyMatch(typed::equalsIgnoreCase)) {
      return Optional.empty();
    }
    String bare = bare(typed);
    return words.stream().filter(word -> isNear(bare, bare(word))).min(byLikenessTo(typed));
  }

  /** Near misses come first, and then the words that take the fewest edits. */
  static Comparator<String> byLikenessTo(String typed) {
    String bare = bare(typed);
    return Comparator.comparing((String word) -> !isNear(bare, bare(word)))
        .thenComparing(word -> LevenshteinDistance.getDefaultInstance().apply(bare, bare(word)));
  }

  private static boolean isNear(String typed, String word) {
    int slips = word.length() < SHORT_WORD ? 1 : word.length() < LONG_WORD ? 2 : 3;
    return (typed.length() >= LEAST_PREFIX && word.startsWith(typed))
        || (word.length() >= LEAST_PREFIX && hasExtraWord(typed, word))
        || new LevenshteinDistance(slips).apply(typed, word) >= 0;
  }

  /** Whether {@code typed} is {@code word} with something put into its middle. */
  private static boolean hasExtraWord(String typed, String word) {
    int same = StringUtils.getCommonPrefix(typed, word).length();
    return typed.length() > word.length()
        && same > 0
        && same < word.length()
        && typed.endsWith(word.substring(same));
  }

  private static String bare(String name) {
    return StringUtils.replaceChars(name, "_-. ", "").toLowerCase(Locale.ROOT);
  }
}
