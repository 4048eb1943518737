package io.pinotsorted.bench.report;

/** What one run of a case costs one contestant. CPU and allocation are those of the process. */
public record Figures(
    int runs, long rows, Spread wallMs, Spread firstRowMs, Spread cpuMs, Spread allocatedMb) {}
