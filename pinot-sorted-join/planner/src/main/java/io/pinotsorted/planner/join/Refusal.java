package io.pinotsorted.planner.join;

import io.pinotsorted.planner.config.PlanError;
import org.apache.commons.lang3.StringUtils;
import org.apache.pinot.spi.exception.QueryException;

/** Why one join cannot be merged. It fails the query only if no other join is. */
public final class Refusal extends Exception {
  private static final long serialVersionUID = 1;

  private final PlanError code;

  Refusal(PlanError code, String cause) {
    super(cause, null, false, false);
    this.code = code;
  }

  public QueryException toFailure() {
    return code.withWayOut(String.valueOf(getMessage()));
  }

  /** The cause without the advice, to stand inside a sentence. */
  public String reason() {
    String cause = StringUtils.substringBefore(getMessage(), ". ");
    return cause.startsWith("Pinot") ? cause : StringUtils.uncapitalize(cause);
  }
}
