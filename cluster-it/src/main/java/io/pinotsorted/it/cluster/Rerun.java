package io.pinotsorted.it.cluster;

/** The ways in which a broker runs a query a second time. */
public enum Rerun {
  /** The first try failed by an error of the plugin's. */
  AS_PINOTS("run again as Pinot's"),

  /** The first answer was cut short, or could have been. */
  EXACT("run again on the exact path");

  private final String words;

  Rerun(String words) {
    this.words = words;
  }

  /** How a report says it. */
  String words() {
    return words;
  }
}
