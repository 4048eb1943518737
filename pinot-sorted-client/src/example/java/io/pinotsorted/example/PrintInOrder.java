package io.pinotsorted.example;

import io.pinotsorted.client.OrderedReader;
import io.pinotsorted.client.OrderedRows;
import java.net.URI;
import java.util.Arrays;

/** Prints the answer to one query. Its arguments are a controller's URL and the SQL. */
public final class PrintInOrder {
  private PrintInOrder() {}

  public static void main(String[] args) {
    try (OrderedReader reader = OrderedReader.builder().controller(URI.create(args[0])).build();
        OrderedRows rows = reader.query(args[1])) {
      System.out.println(Arrays.toString(rows.schema().getColumnNames()));
      while (rows.hasNext()) {
        System.out.println(Arrays.deepToString(rows.next()));
      }
    }
  }
}
