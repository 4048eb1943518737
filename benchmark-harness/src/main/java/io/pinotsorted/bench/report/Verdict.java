package io.pinotsorted.bench.report;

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

  static Verdict notRun(String target) {
    return new Verdict(target, Status.NOT_RUN, "");
  }
}
