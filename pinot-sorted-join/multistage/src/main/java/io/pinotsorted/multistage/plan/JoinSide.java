package io.pinotsorted.multistage.plan;

import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.join.plan.StoredColumns;
import io.pinotsorted.join.spec.Side;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.calcite.rel.RelDistribution;
import org.apache.pinot.query.planner.plannode.MailboxReceiveNode;
import org.apache.pinot.query.planner.plannode.MailboxSendNode;

/**
 * One input of a join.
 *
 * @param columns its rows where columns can still be added: in the sending stage, unless that is a
 *     spool, which other stages read too
 */
record JoinSide(MailboxReceiveNode receive, Projection columns) {
  JoinSide(MailboxReceiveNode receive) {
    this(
        receive,
        new Projection(
            receive.getSender().isMultiSend() ? receive : receive.getSender().getInputs().get(0)));
  }

  /** The same side, with nothing known of how its columns were computed. */
  JoinSide asReceived() {
    return new JoinSide(receive, new Projection(receive));
  }

  MailboxSendNode send() {
    return receive.getSender();
  }

  RelDistribution.Type distribution() {
    return send().getDistributionType();
  }

  /** The number of columns that Pinot planned. */
  int width() {
    return receive.getDataSchema().size();
  }

  /**
   * The columns to send, ascending: those that are {@code read}, ordered by or hashed on. A spool
   * sends all, for its other readers.
   */
  int[] needed(BitSet read, List<SortKey> order) {
    return IntStream.range(0, columns.size())
        .filter(
            column ->
                read.get(column)
                    || send().isMultiSend()
                    || send().getKeys().contains(column)
                    || order.stream().anyMatch(key -> key.column() == column))
        .toArray();
  }

  /** Over the columns that the two sides have when it is asked. */
  static StoredColumns stored(JoinSide left, JoinSide right, Tables tables) {
    return (side, column) ->
        tables.isSortedColumn((side == Side.LEFT ? left : right).columns.toNode(), column);
  }
}
