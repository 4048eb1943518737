package io.pinotsorted.planner.step;

import io.pinotsorted.core.group.GroupRequest;
import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.core.stream.RowRange;
import io.pinotsorted.core.window.Frame;
import io.pinotsorted.core.window.WindowSpec;
import io.pinotsorted.join.set.SetOperation;
import io.pinotsorted.join.spec.HashSpec;
import io.pinotsorted.join.spec.JoinSpec;
import io.pinotsorted.planner.result.ResultShape;
import io.pinotsorted.planner.tree.Expr;
import io.pinotsorted.planner.tree.Operator;
import java.util.List;
import org.apache.pinot.common.utils.DataSchema;

/**
 * One of the plugin's operators, as a broker tells a server of it. A node speaks one {@link
 * #VERSION} of these. They travel as JSON, so they hold only records, lists and plain values.
 */
public sealed interface Step {
  /**
   * Raise it whenever a server of the last release would misread a step, or a message between
   * workers.
   */
  int VERSION = 3;

  /** The order of its rows. */
  default KeyOrder order() {
    return KeyOrder.NONE;
  }

  /** False if its reader is an operator of Pinot's. */
  default boolean givesBatches() {
    return true;
  }

  /**
   * Reads a leaf's selection as batches.
   *
   * @param seeks whether the leading key of the leaf's query is that of {@code order}
   * @param hybrid whether a worker may have an offline and a realtime half to merge
   */
  record Scan(KeyOrder order, boolean seeks, boolean hybrid) implements Step {}

  /** Reads a leaf whose query has groups. */
  record GroupScan(GroupRequest request) implements Step {
    @Override
    public KeyOrder order() {
      return new KeyOrder(request.order(), request.ranged());
    }
  }

  /** Sorts within the memory budget. Its input is ranged on the first {@code presorted} keys. */
  record Sort(KeyOrder order, RowRange range, int presorted) implements Step {}

  /**
   * Sits under a send, and holds it to the pace of its receivers. A server's factory does not see
   * the send, so the step repeats how that routes rows.
   *
   * @param range the rows that a receiver can still want
   * @param filterColumn unless it is -1, its scan waits until the receivers have said which values
   *     of this column they want
   * @param countedOffset unless it is 0, its one receiver has it count the rows before this one
   * @param readToEnd whether no limit or seek will spare it rows
   */
  record Send(
      int receiverStage,
      Operator.Exchange exchange,
      KeyOrder order,
      RowRange range,
      int filterColumn,
      long countedOffset,
      boolean readToEnd)
      implements Step {}

  /**
   * Reads the paced exchange below it, and passes on a range of its rows.
   *
   * @param independentSenders whether no sender can hold another up, so that no backlog is needed
   * @param counted whether its senders count the rows before the range, in place of sending them
   */
  record Receive(RowRange range, boolean independentSenders, boolean counted) implements Step {}

  /** Hands batches to an operator of Pinot's: as rows, or to an aggregate that reads columns. */
  record Output(boolean keepsColumns) implements Step {
    @Override
    public boolean givesBatches() {
      return false;
    }
  }

  /**
   * One half of an aggregate: from rows to partial groups, or from those to final results.
   *
   * @param keys all of them, in the sequence of {@code order} if there is one
   * @param keyColumns where the input has the keys
   * @param filters for each call, the input's column with its {@code FILTER}, or -1
   * @param sortedKeys on how many of the first keys the input is sorted or ranged
   */
  record Groups(
      Half half,
      List<SortKey> keys,
      KeyOrder order,
      List<Integer> keyColumns,
      List<Integer> filters,
      int sortedKeys)
      implements Step {
    /** Which one it is. */
    public enum Half {
      PARTIAL,
      /** Its partial groups are in the form that Pinot's last half takes. */
      PARTIAL_FOR_PINOT,
      FINAL
    }

    @Override
    public boolean givesBatches() {
      return half != Half.PARTIAL_FOR_PINOT;
    }

    public KeyOrder inputOrder() {
      return new KeyOrder(SortKey.moved(keys.subList(0, sortedKeys), keyColumns::get));
    }
  }

  /**
   * A window; or, before the exchange, the part of it that drops rows past a rank.
   *
   * @param shape has no calls. Those are the node's expressions
   * @param reversed whether it reads its rows against the written order
   * @param inputOrder the first part of the working order, in which the rows come
   * @param lastRank unless it is -1, rows past it are dropped. It is 1 or -1 if it {@code
   *     addsResults}
   */
  record Window(
      WindowSpec shape,
      Frame frame,
      boolean reversed,
      List<SortKey> inputOrder,
      boolean ranged,
      long lastRank,
      boolean addsResults)
      implements Step {
    @Override
    public KeyOrder order() {
      return new KeyOrder(shape.outputOrder(), ranged);
    }

    public WindowSpec spec(List<Expr.Call> calls, DataSchema input) {
      return shape.withCalls(
          WindowCalls.of(calls, frame, input).stream()
              .map(it -> reversed ? it.reversed() : it)
              .toList());
    }
  }

  /** Reads the paced exchanges below it. */
  record SetOp(SetOperation operation, KeyOrder order) implements Step {}

  /**
   * Merges two inputs that come in order, or in ranges.
   *
   * @param order what its reader wants, on left columns
   * @param keysFirst whether the left input's scans wait for the right input's keys
   * @param readToEnd whether no limit above is likely to stop it
   */
  record MergeJoin(JoinSpec spec, KeyOrder order, boolean keysFirst, boolean readToEnd)
      implements Step {}

  /**
   * Holds one input, and streams the other past it.
   *
   * @param probeOrder the order in which the probe side comes
   * @param filterKey unless it is -1, the probe side's scans wait for the values of this key
   * @param mostKeys past so many, those scans are faster with no filter
   * @param byIndex whether the build side is a dimension table, which has a hash table already
   */
  record LookupJoin(
      HashSpec spec, KeyOrder probeOrder, int filterKey, int mostKeys, boolean byIndex)
      implements Step {}

  /** Has the server that runs a stage keep the query's mailboxes from expiring. */
  record KeepMailboxes() implements Step {}

  /** Stands above a plan's last receive, on the broker, and counts the result gathered there. */
  record CountResult() implements Step {}

  /** Stands there instead, and sends the rows on to the query's client. */
  record StreamResult(ResultShape shape) implements Step {}
}
