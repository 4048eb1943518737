package io.pinotsorted.multistage.plan;

import io.pinotsorted.planner.config.MultiStageSettings;
import io.pinotsorted.planner.control.QueryReport;
import io.pinotsorted.planner.statistics.Table;
import java.util.Collection;
import java.util.Map;
import java.util.function.Function;

/**
 * What a broker gives the planner, besides the plan.
 *
 * @param tables describes the tables of these names
 * @param reports finds a query's report by its map of options
 * @param explainAsksServers whether an explain does so unless its query says otherwise
 */
public record PlanInputs(
    MultiStageSettings defaults,
    Function<Collection<String>, Map<String, Table>> tables,
    Function<Map<String, String>, QueryReport> reports,
    boolean explainAsksServers) {}
