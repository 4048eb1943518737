package io.pinotsorted.planner.config;

import io.pinotsorted.core.error.ErrorCode;
import org.apache.pinot.spi.exception.QueryErrorCode;
import org.apache.pinot.spi.exception.QueryException;

/** The reasons why a query that asks for a merge join does not get one. */
public enum PlanError implements ErrorCode {
  /** The join has no equality key, interval or ASOF condition that has an order. */
  SORTED_JOIN_NO_KEY,
  /** Another strategy or distribution hint rules a merge out. */
  SORTED_JOIN_HINT_CONFLICT,
  /** The plan has no join, or none of a kind that can be merged. */
  SORTED_JOIN_UNSUPPORTED_PLAN,
  /** The query uses the physical optimizer, whose plans the plugin cannot rewrite. */
  SORTED_JOIN_PHYSICAL_OPTIMIZER,
  /** A server was sent the hint by a broker that did not rewrite the plan. */
  SORTED_JOIN_BROKER_PLUGIN_MISSING,
  /** A server lacks the plugin. Pinot words the error, as an unknown function of this name. */
  SORTED_SERVER_PLUGIN_MISSING,
  /** A server's plugin does not read the version of the plan that it was sent. */
  SORTED_PROTOCOL_MISMATCH;

  @Override
  public QueryErrorCode pinotCode() {
    return QueryErrorCode.QUERY_PLANNING;
  }

  @Override
  public boolean isAvoidable() {
    return this == SORTED_PROTOCOL_MISMATCH;
  }

  /** The failure, with the way out that every cause shares. */
  public QueryException withWayOut(String cause) {
    return exception(
        "%s. To let Pinot run the join its own way, SET %s=true"
            .formatted(cause, MultiStageSettings.JOIN_FALLBACK.name()));
  }
}
