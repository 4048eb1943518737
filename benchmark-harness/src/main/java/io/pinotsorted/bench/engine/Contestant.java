package io.pinotsorted.bench.engine;

/** Who runs a case. */
public enum Contestant {
  /** Pinot's plan maker and its default pruners. */
  STOCK("stock"),
  ON("ON"),
  AUTO("AUTO"),
  /** ON, with one thread. */
  ONE_THREAD("one thread"),
  /** Another release's plan maker, with the mode ON. */
  BASELINE("baseline"),
  /** The least that the work could cost: stock Pinot with no {@code ORDER BY}, or a bare loop. */
  FLOOR("floor"),
  /** DuckDB, its chunks turned into rows like Pinot's. */
  DUCKDB("DuckDB"),
  /** DuckDB, its chunks fetched and counted but never read: its time without the cost of JDBC. */
  DUCKDB_UNREAD("DuckDB unread");

  private final String label;

  Contestant(String label) {
    this.label = label;
  }

  public String label() {
    return label;
  }

  public boolean usesPlugin() {
    return this == ON || this == ONE_THREAD || this == AUTO || this == BASELINE;
  }

  public boolean isDuckDb() {
    return this == DUCKDB || this == DUCKDB_UNREAD;
  }
}
