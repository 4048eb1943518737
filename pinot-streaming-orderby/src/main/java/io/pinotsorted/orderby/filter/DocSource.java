package io.pinotsorted.orderby.filter;

/** Document ids, handed out once each, from the front of a segment or from its back. */
public interface DocSource extends AutoCloseable {
  /**
   * The next documents, at most {@code max}; none means the end, after which only {@link #close}
   * and {@link #entriesScanned} may be called. The array is the caller's, unless its documents are
   * consecutive: then it is good only until the next call. It ascends even when the source runs
   * backwards, because Pinot's bulk readers misread any other order.
   */
  int[] next(int max);

  /**
   * Documents whose turn comes before that of {@code doc}, which need not exist, may be left out.
   */
  void skipTo(int doc);

  default long entriesScanned() {
    return 0;
  }

  @Override
  default void close() {}
}
