package io.pinotsorted.client.catalog;

import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/** Names match in any letter case, as they do in a Pinot cluster. */
public final class Names {
  private static final int MAX_LISTED = 20;

  private Names() {}

  /** The name spelt exactly so, or else the only one that differs just in letter case. */
  public static Optional<String> find(String name, Collection<String> names) {
    if (names.contains(name)) {
      return Optional.of(name);
    }
    List<String> alike = names.stream().filter(name::equalsIgnoreCase).toList();
    return alike.size() == 1 ? Optional.of(alike.get(0)) : Optional.empty();
  }

  /** For an error message. */
  public static String list(Collection<String> names) {
    if (names.isEmpty()) {
      return "none";
    }
    String listed = names.stream().limit(MAX_LISTED).collect(Collectors.joining(", "));
    int more = names.size() - MAX_LISTED;
    return more > 0 ? listed + " and " + more + " more" : listed;
  }
}
