package io.pinotsorted.planner.result;

/**
 * How the ordered reader asks a broker for a result in columns, within Pinot's gRPC messages.
 *
 * <pre>
 *   request    {@link #SQL} and {@link #VERSION}, in its metadata
 *   replies    {@link #HEADER}, any number of {@link #ROWS}, {@link #REPORT}
 * </pre>
 *
 * <p>A query that fails before its first row has only the report.
 */
public final class ReaderProtocol {
  /**
   * The request's own SQL is this, and the true one travels beside it. A broker without the plugin
   * would gather the whole result.
   */
  public static final String STAND_IN = "SELECT 'the broker lacks Pinot Sorted'";

  public static final String SQL = "sortedSql";
  public static final String VERSION = "sortedVersion";

  /** Raise it with any change to these messages, or to the form of a batch. */
  public static final String THIS_VERSION = "1";

  /** Each reply has one of the next three kinds under this key. */
  public static final String KIND = "sortedKind";

  /** Its payload is the rows' schema, and it has a {@link #SHAPE}. */
  public static final String HEADER = "header";

  /** Its payload is a batch. */
  public static final String ROWS = "rows";

  /** Its payload is Pinot's response as JSON, with the statistics and any errors. */
  public static final String REPORT = "report";

  public static final String SHAPE = "sortedShape";

  private ReaderProtocol() {}
}
