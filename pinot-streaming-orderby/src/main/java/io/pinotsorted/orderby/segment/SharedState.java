package io.pinotsorted.orderby.segment;

import io.pinotsorted.orderby.read.CacheBudget;
import org.apache.pinot.core.query.request.context.QueryContext;

/** What all the segments of one query have in common. */
public record SharedState(QueryContext query, CacheBudget cacheBudget, Cutoff cutoff) {
  public static SharedState of(QueryContext query) {
    return new SharedState(
        query, new CacheBudget(), new Cutoff((long) query.getLimit() + query.getOffset()));
  }
}
