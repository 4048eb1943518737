package io.pinotsorted.core.stream;

/** A step over one input. Unless it says otherwise, it keeps the order and passes skips on. */
public abstract class ForwardingStream implements OrderedStream {
  protected final OrderedStream input;

  protected ForwardingStream(OrderedStream input) {
    this.input = StreamMonitor.watch(input);
  }

  @Override
  public KeyOrder order() {
    return input.order();
  }

  @Override
  public void skipTo(Key key) {
    input.skipTo(key);
  }

  @Override
  public void keepOnly(KeyRanges wanted) {
    input.keepOnly(wanted);
  }

  @Override
  public void close() {
    input.close();
  }
}
