package io.pinotsorted.client.sql;

import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.join.spec.JoinSpec;
import io.pinotsorted.join.spec.Residual;
import java.math.BigDecimal;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Two scans, their merge join, and what follows it.
 *
 * @param leftOrder may go on past what the join itself needs
 * @param filter applies to joined rows
 * @param order the one asked for
 * @param sorts whether the join's own output is not in it
 * @param earlyFire the delay of a changelog, whose rows have a first column more
 * @param steps for explain, from the last step down to the join
 */
public record JoinPlan(
    Scan left,
    Scan right,
    JoinSpec spec,
    List<SortKey> leftOrder,
    Residual residual,
    Residual filter,
    KeyOrder order,
    boolean sorts,
    @Nullable BigDecimal earlyFire,
    OutputColumns projection,
    List<String> steps) {}
