package io.pinotsorted.core.exchange;

import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.vector.DictionaryVector;
import io.pinotsorted.core.vector.NumberRun;
import io.pinotsorted.core.vector.NumberVector;
import io.pinotsorted.core.vector.Vector;
import io.pinotsorted.core.vector.Vectors;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Gathers batches, and then deals their rows to lanes, each in its sequence. A number or an id is
 * copied once, straight to its place, however many batches and lanes there are.
 */
final class Partitioner {
  private final Routing routing;
  private final int lanes;
  private final List<Batch> batches = new ArrayList<>();

  /** One for each batch, unless there is only one lane. */
  private final List<Route> routes = new ArrayList<>();

  private final int[] sizes;
  private @Nullable List<int[][]> rowsOfLanes;

  /**
   * @param placeOfRow where in its lane each row goes. It is empty for two lanes, which need none
   */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record Route(int[] laneOfRow, int[] placeOfRow, int[] sizes) {
    int[][] rowsOfEachLane() {
      int[] left = sizes.clone();
      int[][] rows = new int[left.length][];
      Arrays.setAll(rows, lane -> new int[left[lane]]);
      for (int row = laneOfRow.length - 1; row >= 0; row--) {
        rows[laneOfRow[row]][--left[laneOfRow[row]]] = row;
      }
      return rows;
    }
  }

  Partitioner(Routing routing) {
    this.routing = routing;
    this.lanes = routing.readers().size();
    this.sizes = new int[lanes];
  }

  void add(Batch batch) {
    if (batch.isEmpty()) {
      return;
    }
    batches.add(batch);
    if (lanes == 1) {
      sizes[0] += batch.size();
    } else {
      int[] laneOfRow = routing.lanesOf(batch);
      Route route = route(laneOfRow);
      routes.add(route);
      Arrays.setAll(sizes, lane -> sizes[lane] + route.sizes[lane]);
    }
  }

  /** Each lane's rows, with no bound. It starts again. */
  Batch[] deal() {
    Batch[] parts = new Batch[lanes];
    Arrays.fill(parts, Batch.EMPTY);
    boolean splits = Arrays.stream(sizes).filter(size -> size > 0).count() > 1;
    Vector[][] columns = splits ? dealColumns() : new Vector[0][];
    for (int lane = 0; lane < lanes; lane++) {
      if (sizes[lane] > 0) {
        parts[lane] = splits ? new Batch(columns[lane], sizes[lane]) : Batch.concat(batches);
      }
    }
    batches.clear();
    routes.clear();
    rowsOfLanes = null;
    Arrays.fill(sizes, 0);
    return parts;
  }

  private Vector[][] dealColumns() {
    Vector[][] columns = new Vector[lanes][batches.get(0).width()];
    for (int column = 0; column < columns[0].length; column++) {
      int twin = Batch.twinOf(column, batches);
      Vector @Nullable [] dealt = twin < column ? null : dealColumn(column);
      for (int lane = 0; lane < lanes; lane++) {
        columns[lane][column] = dealt == null ? columns[lane][twin] : dealt[lane];
      }
    }
    return columns;
  }

  private Vector[] dealColumn(int column) {
    Vector[] dealt = new Vector[lanes];
    List<NumberRun> runs =
        batches.stream().map(it -> it.run(column)).filter(Objects::nonNull).toList();
    if (runs.size() < batches.size()) {
      List<DictionaryVector> texts = inOneDictionary(column);
      if (texts != null) {
        return dealIds(texts);
      }
      Arrays.setAll(dealt, lane -> pick(column, lane));
      return dealt;
    }
    long[][] values = new long[lanes][];
    Arrays.setAll(values, lane -> new long[sizes[lane] + 1]);
    int[] filled = new int[lanes];
    for (int i = 0; i < runs.size(); i++) {
      if (lanes == 2) {
        scatterInTwo(runs.get(i), routes.get(i).laneOfRow, values[0], values[1], filled);
      } else {
        scatter(runs.get(i), routes.get(i), values);
      }
    }
    Arrays.setAll(
        dealt, lane -> new NumberVector(batches.get(0).storedTypes()[column], values[lane]));
    return dealt;
  }

  /** Null unless the column is ids into the same entries in every batch. */
  @SuppressWarnings("ReferenceEquality")
  private @Nullable List<DictionaryVector> inOneDictionary(int column) {
    List<DictionaryVector> parts = new ArrayList<>();
    for (Batch batch : batches) {
      if (Vector.isPrimitive(batch.storedTypes()[column])
          || !(batch.column(column) instanceof DictionaryVector own)
          || (!parts.isEmpty() && own.entries() != parts.get(0).entries())) {
        return null;
      }
      parts.add(own);
    }
    return parts;
  }

  private Vector[] dealIds(List<DictionaryVector> parts) {
    int[][] ids = new int[lanes][];
    Arrays.setAll(ids, lane -> new int[sizes[lane]]);
    int[] filled = new int[lanes];
    for (int i = 0; i < parts.size(); i++) {
      int[] own = parts.get(i).ids();
      int[] laneOfRow = routes.get(i).laneOfRow;
      for (int row = 0; row < laneOfRow.length; row++) {
        int lane = laneOfRow[row];
        ids[lane][filled[lane]++] = own[row];
      }
    }
    boolean padded = parts.stream().anyMatch(DictionaryVector::isPadded);
    return Stream.of(ids)
        .map(own -> DictionaryVector.of(parts.get(0).entries(), own, padded))
        .toArray(Vector[]::new);
  }

  private Vector pick(int column, int lane) {
    if (rowsOfLanes == null) {
      rowsOfLanes = routes.stream().map(Route::rowsOfEachLane).toList();
    }
    Vector[] parts = new Vector[batches.size()];
    int[] counts = new int[parts.length];
    for (int i = 0; i < parts.length; i++) {
      int[] rows = rowsOfLanes.get(i)[lane];
      parts[i] = DictionaryVector.of(batches.get(i).column(column), rows, false);
      counts[i] = rows.length;
    }
    return Vectors.concat(parts, counts, sizes[lane]);
  }

  private Route route(int[] laneOfRow) {
    if (lanes == 2) {
      int ones = 0;
      for (int lane : laneOfRow) {
        ones += lane;
      }
      return new Route(laneOfRow, new int[0], new int[] {laneOfRow.length - ones, ones});
    }
    // Each count waits in memory for the one before, so rows are counted once for all columns.
    int[] filled = sizes.clone();
    int[] placeOfRow = new int[laneOfRow.length];
    for (int row = 0; row < laneOfRow.length; row++) {
      placeOfRow[row] = filled[laneOfRow[row]]++;
    }
    Arrays.setAll(filled, lane -> filled[lane] - sizes[lane]);
    return new Route(laneOfRow, placeOfRow, filled);
  }

  private static void scatter(NumberRun run, Route route, long[][] into) {
    long[] values = run.values();
    int[] laneOfRow = route.laneOfRow;
    int[] placeOfRow = route.placeOfRow;
    for (int row = 0, from = run.from(); row < laneOfRow.length; row++) {
      into[laneOfRow[row]][placeOfRow[row]] = values[from + row];
    }
  }

  /**
   * With so few lanes, each row would wait in memory for the count that the row before has raised.
   * So it is written to both, with no branch, and each array has a spare place for that.
   */
  private static void scatterInTwo(
      NumberRun run, int[] laneOfRow, long[] first, long[] second, int[] filled) {
    long[] values = run.values();
    int before = filled[0] + filled[1];
    int inSecond = filled[1];
    for (int row = 0, from = run.from(); row < laneOfRow.length; row++) {
      long value = values[from + row];
      first[before + row - inSecond] = value;
      second[inSecond] = value;
      inSecond += laneOfRow[row];
    }
    filled[0] = before + laneOfRow.length - inSecond;
    filled[1] = inSecond;
  }
}
