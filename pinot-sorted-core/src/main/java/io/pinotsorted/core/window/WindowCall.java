package io.pinotsorted.core.window;

import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.jspecify.annotations.Nullable;

/**
 * One function of a window. {@code LAG} and {@code LEAD} are the {@link Kind#FIRST} of a frame of
 * one row.
 *
 * @param column has the argument, or is -1 if that is {@code constant}
 * @param type the result's stored type
 * @param whenEmpty the result for a frame with no row, of that type
 */
public record WindowCall(
    Kind kind,
    int column,
    @Nullable Object constant,
    Frame frame,
    ColumnDataType type,
    @Nullable Object whenEmpty) {

  /** What it works out. */
  public enum Kind {
    ROW_NUMBER,
    RANK,
    DENSE_RANK,
    NTILE,
    COUNT,
    SUM,
    AVG,
    MIN,
    MAX,
    BOOL_AND,
    BOOL_OR,
    FIRST,
    LAST,
    FIRST_NOT_NULL,
    LAST_NOT_NULL
  }

  public static WindowCall rank(Kind kind) {
    return new WindowCall(
        kind, -1, null, Frame.rows(-Frame.UNBOUNDED, 0), ColumnDataType.LONG, null);
  }

  public static WindowCall tiles(int count, ColumnDataType type) {
    return new WindowCall(Kind.NTILE, -1, count, Frame.WHOLE, type, null);
  }

  /** Whether its argument may be of this stored type. */
  public boolean takes(ColumnDataType argument) {
    boolean numbers = argument.isNumber() && type.isNumber();
    return switch (kind) {
      case COUNT -> true;
      case SUM, AVG -> numbers;
      case BOOL_AND, BOOL_OR -> argument == ColumnDataType.INT && type == argument;
      case MIN, MAX ->
          numbers
              || (type == argument
                  && (type == ColumnDataType.STRING || type == ColumnDataType.BYTES));
      default -> numbers || type == argument;
    };
  }

  public boolean isRank() {
    return kind == Kind.ROW_NUMBER || kind == Kind.RANK || kind == Kind.DENSE_RANK;
  }

  /** Whether it is the same for the rows up to some {@code rank}, if all others are taken away. */
  public boolean needsNoRowPast(WindowCall rank) {
    return frame.last() <= 0 && !(frame.ofPeers() && rank.kind == Kind.ROW_NUMBER);
  }

  /** Gives the same results when the partition is read backwards. Not for ranks and tiles. */
  public WindowCall reversed() {
    Kind opposite =
        switch (kind) {
          case FIRST -> Kind.LAST;
          case LAST -> Kind.FIRST;
          case FIRST_NOT_NULL -> Kind.LAST_NOT_NULL;
          case LAST_NOT_NULL -> Kind.FIRST_NOT_NULL;
          default -> kind;
        };
    return new WindowCall(opposite, column, constant, frame.reversed(), type, whenEmpty);
  }
}
