package io.pinotsorted.testkit.stream;

import static org.testng.Assert.assertFalse;

import io.pinotsorted.core.exchange.Inbox;
import io.pinotsorted.core.exchange.Sender;
import io.pinotsorted.core.stream.Batch;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;

/** A bounded queue between two threads that blocks its writer when full, as Pinot's does. */
public final class Mailbox implements Sender {
  private static final int CAPACITY = 5;

  private final BlockingQueue<Batch> blocks = new ArrayBlockingQueue<>(CAPACITY);
  private final Inbox inbox;
  private volatile boolean ended;
  private volatile boolean stopped;
  private volatile RuntimeException failure;

  public Mailbox(Inbox inbox) {
    this.inbox = inbox;
  }

  public void send(List<Object[]> ints) throws InterruptedException {
    send(Rows.ofInts(ints));
  }

  public void send(Batch block) throws InterruptedException {
    if (!stopped) {
      blocks.put(block);
      inbox.wake();
    }
  }

  public void end() {
    ended = true;
    inbox.wake();
  }

  public void fail(RuntimeException cause) {
    failure = cause;
    inbox.wake();
  }

  public boolean isFull() {
    return blocks.remainingCapacity() == 0;
  }

  public boolean isStopped() {
    return stopped;
  }

  @Override
  public String name() {
    return "a mailbox";
  }

  @Override
  public int queueCapacity() {
    return CAPACITY;
  }

  @Override
  public Batch poll() {
    if (failure != null) {
      throw failure;
    }
    return blocks.poll();
  }

  @Override
  public boolean isFinished() {
    return ended && blocks.isEmpty();
  }

  @Override
  public void stop() {
    assertFalse(stopped, "stopped twice");
    stopped = true;
    blocks.clear();
  }
}
