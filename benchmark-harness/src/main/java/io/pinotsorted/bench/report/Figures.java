package io.pinotsorted.bench.report;

import org.jspecify.annotations.Nullable;

/** What one run costs one contestant. On a cluster, CPU is the servers', and allocation unknown. */
public record Figures(
    int runs,
    long rows,
    Spread wallMs,
    Spread firstRowMs,
    Spread cpuMs,
    @Nullable Spread allocatedMb) {}
