package io.pinotsorted.orderby.filter;

import org.apache.pinot.core.common.BlockDocIdSet;
import org.apache.pinot.core.operator.filter.BaseFilterOperator;

/** One of the conditions that a document must all meet. */
@FunctionalInterface
interface Term {
  /** A new set each time, as a set can be iterated only once. */
  BlockDocIdSet docs();

  static Term of(BaseFilterOperator operator) {
    return () -> operator.nextBlock().getBlockDocIdSet();
  }
}
