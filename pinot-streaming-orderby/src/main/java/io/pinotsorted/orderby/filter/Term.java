package io.pinotsorted.orderby.filter;

import org.apache.pinot.core.common.BlockDocIdSet;
import org.apache.pinot.core.operator.docidsets.ExpressionDocIdSet;
import org.apache.pinot.core.operator.docidsets.MVScanDocIdSet;
import org.apache.pinot.core.operator.docidsets.SVScanDocIdSet;
import org.apache.pinot.core.operator.filter.BaseFilterOperator;

/** One of the conditions that a document must all meet. */
@FunctionalInterface
interface Term {
  /** A new set each time, as a set can be iterated only once. */
  BlockDocIdSet docs();

  /** Whether it can be tried on given documents. */
  default boolean isScan() {
    BlockDocIdSet docs = docs();
    try (IteratedDocs unread = new IteratedDocs(docs, 0)) {
      return docs instanceof SVScanDocIdSet
          || docs instanceof MVScanDocIdSet
          || docs instanceof ExpressionDocIdSet;
    }
  }

  static Term of(BaseFilterOperator operator) {
    return () -> operator.nextBlock().getBlockDocIdSet();
  }
}
