package io.pinotsorted.multistage.plan;

import io.pinotsorted.core.control.QueryReport;
import io.pinotsorted.core.control.TableSizes;
import io.pinotsorted.multistage.config.MultiStageSettings;
import java.util.Map;
import java.util.function.Function;

/**
 * What a broker gives the rewrite, besides the plan.
 *
 * @param reports finds a query's report by its map of options
 */
public record PlanInputs(
    MultiStageSettings defaults,
    TableSizes sizes,
    Function<Map<String, String>, QueryReport> reports) {}
