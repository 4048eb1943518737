package io.pinotsorted.client.sql;

import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.join.spec.JoinSpec;
import io.pinotsorted.join.spec.Residual;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Two scans, their merge join, and what follows it.
 *
 * @param leftOrder may go on past what the join itself needs
 * @param filter applies to joined rows
 * @param sort the order asked for, if the join's own output is not in it
 * @param steps for explain, from the last step down to the join
 */
public record JoinPlan(
    Scan left,
    Scan right,
    JoinSpec spec,
    List<SortKey> leftOrder,
    Residual residual,
    Residual filter,
    @Nullable KeyOrder sort,
    OutputColumns projection,
    List<String> steps) {}
