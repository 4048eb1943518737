package io.pinotsorted.planner.tree;

import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.core.stream.RowRange;
import io.pinotsorted.core.window.Frame;
import io.pinotsorted.join.set.SetOperation;
import io.pinotsorted.join.spec.JoinType;
import io.pinotsorted.planner.config.JoinHint;
import io.pinotsorted.planner.statistics.Table;
import io.pinotsorted.planner.step.Step;
import java.util.List;
import java.util.function.IntUnaryOperator;
import org.jspecify.annotations.Nullable;

/** What a {@link Node} does. All but {@link Own} are Pinot's operators. */
public sealed interface Operator {
  /**
   * Reads a table.
   *
   * @param pinned whether a hint says how the table lies on the servers
   * @param replicated whether it says that every server has all of it
   */
  record Scan(String name, Table table, List<String> columns, boolean pinned, boolean replicated)
      implements Operator {}

  record Values(int rows) implements Operator {}

  record Filter(Expr condition) implements Operator {}

  record Project(List<Expr> columns) implements Operator {}

  /**
   * Gives a row for each element of an array.
   *
   * @param ofArrays false where Pinot has planned a correlated subquery as one
   * @param added the columns that it fills
   */
  record Unnest(boolean ofArrays, List<Integer> added) implements Operator {}

  /**
   * Pairs the rows of two inputs.
   *
   * @param type null for a kind that only Pinot has
   * @param conditions besides the keys, over the left columns and then the right
   * @param match of an ASOF join
   */
  record Join(
      @Nullable JoinType type,
      List<Integer> leftKeys,
      List<Integer> rightKeys,
      List<Expr> conditions,
      @Nullable Expr match,
      JoinHint hint)
      implements Operator {
    public Join with(JoinHint other) {
      return new Join(type, leftKeys, rightKeys, conditions, match, other);
    }
  }

  /**
   * An aggregate, or a half of one.
   *
   * @param filters for each call, the input's column with its {@code FILTER}, or -1
   * @param finishesEarly whether a hint has a first half give final results
   * @param limit how many groups it may trim to, or 0
   * @param asksToTrim whether a hint allows that
   */
  record GroupBy(
      Half half,
      List<Integer> keys,
      List<Expr.Call> calls,
      List<Integer> filters,
      boolean finishesEarly,
      int limit,
      boolean asksToTrim)
      implements Operator {
    /** Pinot mostly plans an aggregate as two halves, with an exchange between them. */
    public enum Half {
      FIRST,
      MIDDLE,
      LAST,
      BOTH
    }
  }

  /**
   * Window functions that share one frame.
   *
   * @param ofPeers with the next two, as in a {@link Frame}
   * @param maxRows the most that Pinot's operator holds
   */
  record Window(
      List<SortKey> partition,
      List<SortKey> order,
      List<Expr.Call> calls,
      boolean ofPeers,
      long first,
      long last,
      int maxRows)
      implements Operator {
    /** Throws {@link IllegalArgumentException} if the plugin has no such frame. */
    public Frame frame() {
      return new Frame(ofPeers, first, last);
    }
  }

  record SetOp(SetOperation.Kind kind, boolean all) implements Operator {}

  /** With no keys it is a limit. */
  record Sort(List<SortKey> order, RowRange range) implements Operator {}

  /**
   * Joins two stages: it is the receive in its own, and the send in its input's.
   *
   * @param direct whether each row is on the right worker already, so that none is shuffled
   * @param oneWorker whether the receiving stage must have only one
   */
  record Exchange(
      Kind kind,
      Distribution distribution,
      List<Integer> keys,
      String hashFunction,
      boolean direct,
      boolean oneWorker)
      implements Operator {
    /** How its rows are sent and read. */
    public enum Kind {
      PLAIN,
      /** Pinot's receive sorts them. */
      SORTING,
      /** Other stages read them too. */
      SPOOL,
      /** They are the keys of a semi join, and become a scan's filter. */
      FILTER,
      /** The plugin sends and reads them. */
      PACED
    }

    /** Which workers get a row. */
    public enum Distribution {
      HASH,
      BROADCAST,
      /** The one on the sender's own server. */
      LOCAL,
      RANDOM
    }

    public Exchange onOneWorker() {
      return new Exchange(kind, distribution, keys, hashFunction, false, true);
    }

    public Exchange onAnyWorkers() {
      return new Exchange(kind, distribution, keys, hashFunction, direct, false);
    }

    /** The same, once its keys have moved. */
    public Exchange onColumns(IntUnaryOperator moved) {
      return new Exchange(
          kind,
          distribution,
          keys.stream().map(moved::applyAsInt).toList(),
          hashFunction,
          direct,
          oneWorker);
    }

    /** Sends the rows in another way than Pinot planned. */
    public Exchange routed(Distribution other, List<Integer> hashed) {
      return new Exchange(kind, other, hashed, hashFunction, false, oneWorker);
    }
  }

  /** An operator of the plugin's, with the conditions or the functions that it works out. */
  record Own(Step step, List<? extends Expr> expressions) implements Operator {
    public Own(Step step) {
      this(step, List.of());
    }
  }
}
