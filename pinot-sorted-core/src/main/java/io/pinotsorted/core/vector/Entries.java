package io.pinotsorted.core.vector;

import org.apache.pinot.common.utils.DataSchema.ColumnDataType;

/** What the ids of a {@link DictionaryVector} point into. */
sealed interface Entries permits Vector, Chain {
  ColumnDataType storedType();

  int capacity();
}
