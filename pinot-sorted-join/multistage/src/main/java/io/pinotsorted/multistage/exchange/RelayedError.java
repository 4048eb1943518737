package io.pinotsorted.multistage.exchange;

import org.apache.pinot.query.runtime.blocks.ErrorMseBlock;

/** Carries another operator's error block, unchanged, out through code that knows no blocks. */
public final class RelayedError extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final transient ErrorMseBlock block;

  public RelayedError(ErrorMseBlock block) {
    super(null, null, false, false);
    this.block = block;
  }

  public ErrorMseBlock block() {
    return block;
  }
}
