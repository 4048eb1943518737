package io.pinotsorted.core.config;

/** Whether a query uses stored order: never, always, or when the metadata favours it. */
public enum MergeMode {
  OFF,
  ON,
  AUTO;

  public static final QueryOption<MergeMode> OPTION =
      new QueryOption<>("sortedSelectionMergeMode", Syntax.oneOf(values()));
}
