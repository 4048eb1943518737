package io.pinotsorted.cli.load;

import java.util.List;
import java.util.SplittableRandom;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.apache.pinot.spi.data.Schema;
import org.jspecify.annotations.Nullable;

/** A row whose id says where it is stored, so that any row of an answer can be traced. */
record Row(@Nullable Long ts, long id, int pk, int val, String note) {
  static final List<String> COLUMNS = List.of("ts", "id", "pk", "val", "note");
  static final Schema SCHEMA =
      new Schema.SchemaBuilder()
          .setSchemaName("load")
          .addSingleValueDimension("ts", DataType.LONG)
          .addSingleValueDimension("id", DataType.LONG)
          .addSingleValueDimension("pk", DataType.INT)
          .addSingleValueDimension("val", DataType.INT)
          .addSingleValueDimension("note", DataType.STRING)
          .setPrimaryKeyColumns(List.of("pk"))
          .build();
  static final int TIME_RANGE = 10_000;
  static final int VAL_RANGE = 100;

  private static final int PRIMARY_KEYS = 20_000;
  private static final int FIELD_BITS = 20;

  /** Ids rise with the slot and the document, so in an upsert table the later row wins. */
  static Row random(SplittableRandom random, @Nullable Long ts, int slot, int edition, int doc) {
    long id = ((long) slot << 2 * FIELD_BITS) | ((long) edition << FIELD_BITS) | doc;
    String note = Long.toHexString(random.nextLong()).repeat(random.nextInt(1, 6));
    return new Row(ts, id, random.nextInt(PRIMARY_KEYS), random.nextInt(VAL_RANGE), note);
  }

  static Row of(List<String> names, @Nullable Object[] values) {
    return new Row(
        (Long) values[names.indexOf("ts")],
        (Long) values[names.indexOf("id")],
        (Integer) values[names.indexOf("pk")],
        (Integer) values[names.indexOf("val")],
        (String) values[names.indexOf("note")]);
  }

  int slot() {
    return (int) (id >>> 2 * FIELD_BITS);
  }

  int doc() {
    return (int) (id & ((1 << FIELD_BITS) - 1));
  }

  @Nullable Object[] values() {
    return new Object[] {ts, id, pk, val, note};
  }
}
