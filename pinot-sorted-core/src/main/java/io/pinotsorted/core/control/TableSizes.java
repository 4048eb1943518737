package io.pinotsorted.core.control;

import java.util.OptionalLong;

/** About how many rows each table has. A wrong figure costs time, never an answer. */
@FunctionalInterface
public interface TableSizes {
  OptionalLong rows(String tableWithType);
}
