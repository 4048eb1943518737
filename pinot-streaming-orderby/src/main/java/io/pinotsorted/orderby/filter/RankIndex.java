package io.pinotsorted.orderby.filter;

import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.orderby.read.NullDocs;
import io.pinotsorted.orderby.read.Ranks;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.LongFunction;
import org.apache.pinot.core.query.request.context.QueryContext;
import org.apache.pinot.segment.spi.datasource.DataSource;
import org.apache.pinot.segment.spi.datasource.DataSourceMetadata;
import org.apache.pinot.segment.spi.index.reader.Dictionary;
import org.apache.pinot.segment.spi.index.reader.ForwardIndexReader;
import org.apache.pinot.segment.spi.index.reader.RangeIndexReader;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.apache.pinot.spi.data.FieldSpec.FieldType;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.buffer.ImmutableRoaringBitmap;
import org.roaringbitmap.buffer.MutableRoaringBitmap;

/**
 * Finds a filter's documents by a range of one unsorted column, for much less than reading that
 * column would take. A rank is an id of a sorted dictionary, or else a whole number itself.
 *
 * @param valueOf the stored value of a rank
 */
public record RankIndex(long least, long greatest, LongFunction<Object> valueOf, Search search) {
  /** Both ends are included. */
  @FunctionalInterface
  public interface Search {
    DocSource between(long low, long high);
  }

  /**
   * Empty if the column has nulls, or nothing to find a range with.
   *
   * @param values reads a column of whole numbers
   */
  public static Optional<RankIndex> of(
      DataSource column,
      boolean consuming,
      SegmentFilter filter,
      QueryContext query,
      Function<int[], long[]> values) {
    DataSourceMetadata metadata = column.getDataSourceMetadata();
    DataType type = metadata.getDataType().getStoredType();

    ForwardIndexReader<?> index = column.getForwardIndex();
    if (index == null || !metadata.isSingleValue() || NullDocs.of(column, query) != null) {
      return Optional.empty();
    }
    Dictionary dictionary = column.getDictionary();
    // A column that a consuming segment lacks has a sorted dictionary too.
    if (dictionary != null && Ranks.areIdsOf(dictionary)) {
      return index.isDictionaryEncoded()
          ? Optional.of(overIds(column, dictionary, filter, query))
          : Optional.empty();
    }
    if (SortKey.widen(type) != DataType.LONG) {
      return Optional.empty();
    }
    if (consuming) {
      // Ingestion may aggregate a metric in place.
      return metadata.getFieldSpec().getFieldType() == FieldType.METRIC
          ? Optional.empty()
          : Optional.of(
              overZones(ZoneMap.of(index, filter.numDocs(), values), type, filter, values));
    }
    return dictionary == null ? overRangeIndex(column, type, filter) : Optional.empty();
  }

  private static RankIndex overIds(
      DataSource column, Dictionary dictionary, SegmentFilter filter, QueryContext query) {
    RangeIndexReader<?> ranges = exactRanges(column);
    return new RankIndex(
        0,
        dictionary.length() - 1L,
        id -> dictionary.getInternal((int) id),
        (low, high) ->
            ranges != null
                ? among(ranges.getMatchingDocIds((int) low, (int) high), filter)
                : filter.within(
                    null,
                    List.of(
                        new IdScan<>(
                            (ForwardIndexReader<?>) column.getForwardIndex(),
                            IdScan.Match.between((int) low, (int) high),
                            query.getQueryOptions()))));
  }

  private static Optional<RankIndex> overRangeIndex(
      DataSource column, DataType type, SegmentFilter filter) {
    RangeIndexReader<?> ranges = exactRanges(column);
    return ranges != null
            && column.getDataSourceMetadata().getMinValue() instanceof Number least
            && column.getDataSourceMetadata().getMaxValue() instanceof Number greatest
        ? Optional.of(
            new RankIndex(
                least.longValue(),
                greatest.longValue(),
                rank -> stored(rank, type),
                (low, high) ->
                    among(
                        type == DataType.INT
                            ? ranges.getMatchingDocIds((int) low, (int) high)
                            : ranges.getMatchingDocIds(low, high),
                        filter)))
        : Optional.empty();
  }

  private static RankIndex overZones(
      ZoneMap zones, DataType type, SegmentFilter filter, Function<int[], long[]> values) {
    return new RankIndex(
        zones.least(),
        zones.greatest(),
        rank -> stored(rank, type),
        (low, high) ->
            filter.within(zones.mayHold(low, high), List.of(between(low, high, values))));
  }

  private static DocTest between(long low, long high, Function<int[], long[]> values) {
    return (docs, scanned) -> {
      long[] read = values.apply(docs);
      scanned.add(docs.length);
      int[] kept = new int[docs.length];
      int count = 0;
      for (int i = 0; i < docs.length; i++) {
        kept[count] = docs[i];
        count += read[i] >= low && read[i] <= high ? 1 : 0;
      }
      return Arrays.copyOf(kept, count);
    };
  }

  private static DocSource among(@Nullable Object matches, SegmentFilter filter) {
    return filter.within(
        matches instanceof ImmutableRoaringBitmap docs ? docs : new MutableRoaringBitmap(),
        List.of());
  }

  private static @Nullable RangeIndexReader<?> exactRanges(DataSource column) {
    RangeIndexReader<?> ranges = column.getRangeIndex();
    return ranges != null && ranges.isExact() ? ranges : null;
  }

  private static Object stored(long rank, DataType type) {
    return type == DataType.INT ? (Object) (int) rank : (Object) rank;
  }
}
