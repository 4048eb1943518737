package io.pinotsorted.client.error;

/** A broker is not set up to stream a result. The message says what to set. */
public final class CannotStream extends RuntimeException {
  private static final long serialVersionUID = 1;

  public CannotStream(String advice) {
    super(advice);
  }
}
