package io.pinotsorted.planner.plan;

import io.pinotsorted.core.config.MergeMode;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * An operator's ways to meet one {@link Requirement}.
 *
 * @param name what the report calls it, or null if it says nothing of it
 * @param mode {@code AUTO} takes the cheapest way, {@code ON} one of the plugin's if there is one,
 *     and {@code OFF} Pinot's
 * @param own worked out only if they could win; null if it is known that there are none
 * @param pinots null if Pinot's operator cannot give the order
 * @param obstacle why the plugin has no way, if it has none
 */
record Offer(
    @Nullable String name,
    MergeMode mode,
    @Nullable Supplier<List<Way>> own,
    @Nullable Way pinots,
    Supplier<String> obstacle) {
  Offer {
    own = mode == MergeMode.OFF ? null : own;
  }

  /** For an operator of which the report says nothing. */
  static Offer unnamed(@Nullable Supplier<List<Way>> own, @Nullable Way pinots) {
    return new Offer(null, MergeMode.AUTO, own, pinots, () -> "");
  }

  /** For an operator that the plugin cannot run. */
  static Offer declined(String name, MergeMode mode, @Nullable Way pinots, String obstacle) {
    return new Offer(name, mode, null, pinots, () -> obstacle);
  }

  /** Pinot's plan would be run, fail at its cap, and leave the query to the exact path. */
  static MergeMode onPastCap(MergeMode mode, boolean pastCap) {
    return mode == MergeMode.AUTO && pastCap ? MergeMode.ON : mode;
  }
}
