package io.pinotsorted.multistage.operator;

import io.pinotsorted.core.error.Signature;
import io.pinotsorted.core.exchange.Inbox;
import io.pinotsorted.core.memory.Resources;
import io.pinotsorted.core.memory.Workspace;
import io.pinotsorted.core.metrics.SortedMeter;
import io.pinotsorted.core.metrics.Usage;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.BatchRows;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.core.stream.KeyRanges;
import io.pinotsorted.core.stream.MappedStream;
import io.pinotsorted.core.stream.OrderedStream;
import io.pinotsorted.core.stream.StreamMonitor;
import io.pinotsorted.multistage.exchange.RelayedError;
import io.pinotsorted.multistage.protocol.StatisticsStages;
import java.util.ArrayList;
import java.util.List;
import org.apache.pinot.common.utils.DataSchema;
import org.apache.pinot.query.planner.plannode.PlanNode;
import org.apache.pinot.query.runtime.blocks.MseBlock;
import org.apache.pinot.query.runtime.blocks.RowHeapDataBlock;
import org.apache.pinot.query.runtime.blocks.SuccessMseBlock;
import org.apache.pinot.query.runtime.operator.MultiStageOperator;
import org.apache.pinot.query.runtime.plan.MultiStageQueryStats;
import org.apache.pinot.query.runtime.plan.OpChainExecutionContext;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs a stream as one of Pinot's operators. It takes no memory or disk until its first block is
 * asked for, since Pinot never closes an operator whose query was cancelled before it ran. However
 * the stream ends, short of an error, the inputs are stopped and read to their ends, which carry
 * the statistics of the stages below.
 */
abstract class StreamOperator extends MultiStageOperator {
  private static final Logger LOGGER = LoggerFactory.getLogger(StreamOperator.class);

  private final Resources resources;
  private final DataSchema schema;
  private final int statisticsStage;
  private final Usage.Counter usage = new Usage.Counter();
  private final List<Inbox> inboxes = new ArrayList<>();
  private @Nullable Workspace workspace;
  private @Nullable OrderedStream stream;
  private KeyRanges wanted = KeyRanges.ALL;
  private boolean emitsWatermarks;
  private MseBlock.@Nullable Eos end;
  private volatile boolean unwanted;
  private boolean stopping;

  /** Unwinds a stream whose rows nobody wants any more. */
  private static final class Unwanted extends RuntimeException {
    private static final long serialVersionUID = 1;

    Unwanted() {
      super(null, null, false, false);
    }
  }

  /** {@code node} is the one that carries its step. */
  StreamOperator(OpChainExecutionContext context, Resources resources, PlanNode node) {
    this(context, resources, node, node.getDataSchema());
  }

  StreamOperator(
      OpChainExecutionContext context, Resources resources, PlanNode node, DataSchema schema) {
    super(context);
    this.resources = resources;
    this.schema = schema;
    this.statisticsStage = StatisticsStages.of(node);
  }

  /** Called once, for the first block. */
  abstract OrderedStream open(Workspace workspace);

  /** Stops whichever inputs have not ended, and waits until they have. */
  void finishInputs() {
    inboxes.forEach(Inbox::stop);
    inboxes.forEach(Inbox::stopAndAwait);
  }

  /** {@link #finishInputs} sees its senders to their ends. */
  final Inbox owning(Inbox inbox) {
    inboxes.add(inbox);
    return inbox;
  }

  /** The order that the bounds of its batches are in. */
  KeyOrder outputOrder() {
    return KeyOrder.NONE;
  }

  /** Null is the end. */
  MseBlock.@Nullable Data nextData(OrderedStream rows) {
    for (Batch batch = rows.next(); batch != null && !unwanted; batch = rows.next()) {
      if (!batch.isEmpty() || emitsWatermarks) {
        return toBlock(batch);
      }
    }
    return null;
  }

  MseBlock.Data toBlock(Batch batch) {
    return new RowHeapDataBlock(new BatchRows(batch), schema);
  }

  /** {@link OrderedStream#keepOnly}, on the operator's own thread. */
  final void keepOnly(KeyRanges ranges) {
    wanted = wanted.and(ranges);
  }

  /** For a reader that wants empty blocks too, for their bounds. */
  final void emitWatermarks() {
    emitsWatermarks = true;
  }

  /** Interrupts a wait for input. Any thread may call it. */
  void wake() {}

  /**
   * Ends every stream at or below {@code operator} soon, even one that is reading on without
   * finding rows. Any thread may call it.
   */
  static void abandon(MultiStageOperator operator) {
    if (operator instanceof StreamOperator own) {
      own.unwanted = true;
      own.wake();
    }
    operator.getChildOperators().forEach(StreamOperator::abandon);
  }

  /** {@link #finishInputs} for inputs that are child operators. */
  final void finishChildren(List<OperatorStream> children) {
    if (!children.stream().allMatch(OperatorStream::hasEnded)) {
      super.earlyTerminate();
      children.forEach(OperatorStream::skipToEnd);
    }
  }

  @Override
  protected final MseBlock getNextBlock() {
    if (end == null) {
      try {
        long start = System.nanoTime();
        MseBlock.Data data = nextWantedData();
        usage.addRows(data == null ? 0 : data.getNumRows(), System.nanoTime() - start);
        if (data != null) {
          return data;
        }
        stopping = true;
        finishInputs();
        end = SuccessMseBlock.INSTANCE;
      } catch (RelayedError error) {
        end = error.block();
      } catch (RuntimeException e) {
        throw Signature.on(e, _context.getOpChainMetadata());
      }
      release();
    }
    return end;
  }

  /** Those of the operators and the stages below. */
  MultiStageQueryStats statisticsOfInputs() {
    return super.calculateUpstreamStats();
  }

  /** What it has given and held. Memory and spill are known once it has ended. */
  Usage usage() {
    return usage.total();
  }

  @Override
  protected final MultiStageQueryStats calculateUpstreamStats() {
    MultiStageQueryStats stats = statisticsOfInputs();
    if (statisticsStage != StatisticsStages.NONE) {
      StatisticsStages.add(stats, statisticsStage, usage());
    }
    return stats;
  }

  /** Pinot asks for the next block straight afterwards, and that stops the inputs. */
  @Override
  protected final void earlyTerminate() {
    unwanted = true;
  }

  @Override
  public void close() {
    release();
    super.close();
  }

  @Override
  protected final Logger logger() {
    return LOGGER;
  }

  private MseBlock.@Nullable Data nextWantedData() {
    if (stream == null) {
      Object query = Resources.queryId(_context.getBrokerId(), _context.getRequestId());
      workspace = resources.open(query, _context.getOpChainMetadata(), tables(), this::checkpoint);
      workspace.withWorkers(resources.newWorkers(_context.getOpChainMetadata())).countingIn(usage);
      OrderedStream rows = open(workspace);
      // Sorted rows need no bounds, but whoever reads them as ranges does.
      stream =
          StreamMonitor.watch(
              outputOrder().isRanged() ? MappedStream.in(outputOrder(), rows) : rows);
    }
    if (!wanted.isAll() && wanted.suits(stream.order())) {
      stream.keepOnly(wanted);
    }
    wanted = KeyRanges.ALL;
    try {
      return unwanted ? null : nextData(stream);
    } catch (Unwanted e) {
      return null;
    }
  }

  /** Those of the whole query, for the meters. */
  final List<String> tables() {
    return SortedMeter.tablesIn(_context.getOpChainMetadata());
  }

  private void checkpoint() {
    checkTerminationAndSampleUsage();
    if (unwanted && !stopping) {
      throw new Unwanted();
    }
  }

  /** Pinot keeps a failed operator for its statistics, so it must let go of its rows. */
  private void release() {
    stream = null;
    inboxes.clear();
    if (workspace != null) {
      workspace.workers().close();
      workspace.close();
    }
  }
}
