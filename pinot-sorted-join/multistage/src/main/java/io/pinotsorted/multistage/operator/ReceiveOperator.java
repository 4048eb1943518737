package io.pinotsorted.multistage.operator;

import io.pinotsorted.core.exchange.Inbox;
import io.pinotsorted.core.memory.Resources;
import io.pinotsorted.core.memory.Workspace;
import io.pinotsorted.core.metrics.SortedMeter;
import io.pinotsorted.core.offset.OffsetSearch;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.ForwardingStream;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.core.stream.KeyRanges;
import io.pinotsorted.core.stream.LimitStream;
import io.pinotsorted.core.stream.OrderedStream;
import io.pinotsorted.core.stream.RowRange;
import io.pinotsorted.multistage.exchange.CountingSenders;
import io.pinotsorted.multistage.exchange.MailboxSender;
import io.pinotsorted.multistage.exchange.Signal;
import io.pinotsorted.multistage.protocol.CarrierNodes;
import io.pinotsorted.planner.step.Step;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.apache.pinot.common.datatable.StatMap;
import org.apache.pinot.query.mailbox.ReceivingMailbox;
import org.apache.pinot.query.planner.plannode.MailboxReceiveNode;
import org.apache.pinot.query.planner.plannode.PlanNode;
import org.apache.pinot.query.runtime.operator.BaseMailboxReceiveOperator.StatKey;
import org.apache.pinot.query.runtime.operator.MultiStageOperator;
import org.apache.pinot.query.runtime.plan.MultiStageQueryStats;
import org.apache.pinot.query.runtime.plan.OpChainExecutionContext;
import org.apache.pinot.segment.spi.memory.DataBuffer;
import org.jspecify.annotations.Nullable;

/**
 * The merging receive. Below an {@code ORDER BY} it is read as any operator is. A join reads it
 * through {@link #attach} instead, because both of its sides must share one inbox.
 */
final class ReceiveOperator extends StreamOperator {
  /** For a join or a set operation, which read all rows. */
  private static final Step.Receive ATTACHED = new Step.Receive(RowRange.ALL, false, false);

  private final Step.Receive mark;
  private final KeyOrder order;
  private final List<MailboxSender> senders;
  private final StatMap<StatKey> stats = new StatMap<>(StatKey.class);
  private final MultiStageQueryStats upstreamStats;
  private final Signal counts;
  private volatile @Nullable Inbox inbox;

  ReceiveOperator(OpChainExecutionContext context, Resources resources, PlanNode node) {
    this(context, resources, node, (MailboxReceiveNode) node, ATTACHED);
  }

  ReceiveOperator(
      OpChainExecutionContext context,
      Resources resources,
      PlanNode carrier,
      MailboxReceiveNode node,
      Step.Receive mark) {
    super(context, resources, carrier);
    this.mark = mark;
    counts = new Signal("waiting for servers to count their rows", context.getPassiveDeadlineMs());
    order = CarrierNodes.orderOf(node);
    upstreamStats = MultiStageQueryStats.emptyStats(context.getStageId());
    senders = MailboxSender.of(context, node, this::wake, this::addStats);
    stats.merge(StatKey.FAN_IN, senders.size());
  }

  /** Starts senders that wait for the values of a column that are wanted. */
  void filter(KeyRanges values) {
    senders.forEach(sender -> sender.filter(values));
  }

  /** The rows, read through the caller's inbox. The caller then sees the senders to their ends. */
  OrderedStream attach(Inbox shared) {
    return new ForwardingStream(read(shared)) {
      private long nanos;

      @Override
      public @Nullable Batch next() {
        long start = System.nanoTime();
        Batch batch = input.next();
        long reportedMs = TimeUnit.NANOSECONDS.toMillis(nanos);
        nanos += System.nanoTime() - start;
        registerExecution(
            TimeUnit.NANOSECONDS.toMillis(nanos) - reportedMs,
            batch == null ? 0 : batch.size(),
            0,
            0);
        return batch;
      }
    };
  }

  @Override
  OrderedStream open(Workspace workspace) {
    Inbox own = mark.independentSenders() ? Inbox.withoutBacklog(workspace) : new Inbox(workspace);
    OrderedStream rows = read(owning(own));
    RowRange range = mark.range();
    if (mark.counted()) {
      try (CountingSenders counting = new CountingSenders(senders, counts, workspace::checkpoint)) {
        long skipped = OffsetSearch.skip(counting, range.start());
        range =
            new RowRange(
                range.start() - skipped,
                range.end() == Long.MAX_VALUE ? range.end() : range.end() - skipped);
      }
    }
    return new LimitStream(
        rows,
        range,
        order.isRanged() || order.isNone() ? Integer.MAX_VALUE : workspace.settings().blockSize(),
        Long.MAX_VALUE);
  }

  @Override
  KeyOrder outputOrder() {
    return order;
  }

  @Override
  void wake() {
    if (mark.counted()) {
      counts.ring();
    }
    Inbox reader = inbox;
    if (reader != null) {
      reader.wake();
    }
  }

  @Override
  public void cancel(Throwable cause) {
    senders.forEach(MailboxSender::cancel);
  }

  @Override
  public void close() {
    super.close();
    inbox = null;
    senders.forEach(MailboxSender::cancel);
  }

  /** As in Pinot's receive, so that a stage that is really working times out first. */
  @Override
  protected long getDeadlineMs() {
    return _context.getPassiveDeadlineMs();
  }

  @Override
  public List<MultiStageOperator> getChildOperators() {
    return List.of();
  }

  @Override
  public Type getOperatorType() {
    return Type.MAILBOX_RECEIVE;
  }

  @Override
  public void registerExecution(long time, int rows, long allocatedBytes, long gcTimeMs) {
    stats.merge(StatKey.EXECUTION_TIME_MS, time);
    stats.merge(StatKey.EMITTED_ROWS, rows);
    stats.merge(StatKey.ALLOCATED_MEMORY_BYTES, allocatedBytes);
    stats.merge(StatKey.GC_TIME_MS, gcTimeMs);
  }

  @Override
  public StatMap<StatKey> copyStatMaps() {
    StatMap<StatKey> copy = new StatMap<>(stats);
    for (MailboxSender sender : senders) {
      StatMap<ReceivingMailbox.StatKey> mailbox = sender.mailboxStats();
      copy.merge(
              StatKey.RAW_MESSAGES, mailbox.getInt(ReceivingMailbox.StatKey.DESERIALIZED_MESSAGES))
          .merge(
              StatKey.IN_MEMORY_MESSAGES,
              mailbox.getInt(ReceivingMailbox.StatKey.IN_MEMORY_MESSAGES))
          .merge(
              StatKey.DESERIALIZED_BYTES,
              mailbox.getLong(ReceivingMailbox.StatKey.DESERIALIZED_BYTES))
          .merge(
              StatKey.DESERIALIZATION_TIME_MS,
              mailbox.getLong(ReceivingMailbox.StatKey.DESERIALIZATION_TIME_MS))
          .merge(
              StatKey.DOWNSTREAM_WAIT_MS,
              mailbox.getLong(ReceivingMailbox.StatKey.OFFER_CPU_TIME_MS))
          .merge(
              StatKey.UPSTREAM_WAIT_MS, mailbox.getLong(ReceivingMailbox.StatKey.WAIT_CPU_TIME_MS));
    }
    return copy;
  }

  @Override
  MultiStageQueryStats statisticsOfInputs() {
    return MultiStageQueryStats.copy(upstreamStats);
  }

  @Override
  public String toExplainString() {
    return "SORTED_MERGE_RECEIVE";
  }

  private OrderedStream read(Inbox reader) {
    inbox = reader;
    SortedMeter.SORTED_RECEIVES_MERGED.add(tables(), order.isNone() ? 0 : 1);
    return reader.merge(senders, order);
  }

  private void addStats(List<DataBuffer> serialized) {
    upstreamStats.mergeUpstream(serialized, false);
  }
}
