package io.pinotsorted.bench.report;

import java.util.List;

/** Whether a target was met, and by what figure. */
record Verdict(String target, Status status, String measured) {
  enum Status {
    MET("met"),
    MISSED("MISSED"),
    NOT_RUN("not run");

    private final String label;

    Status(String label) {
      this.label = label;
    }

    String label() {
      return label;
    }
  }

  static Verdict of(String target, boolean met, String measured) {
    return new Verdict(target, met ? Status.MET : Status.MISSED, measured);
  }

  /** For a target that every one of some cases must meet. */
  static Verdict ofCases(String target, int cases, String remark, List<String> misses) {
    String measured = "%s of %s cases%s".formatted(cases - misses.size(), cases, remark);
    return misses.isEmpty()
        ? of(target, true, measured)
        : of(target, false, measured + "; not " + String.join(", ", misses));
  }

  static Verdict notRun(String target) {
    return new Verdict(target, Status.NOT_RUN, "");
  }
}
