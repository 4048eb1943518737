package io.pinotsorted.core.vector;

/** Numbers with no null, where they lie in a {@link NumberVector}'s array. */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
public record NumberRun(long[] values, int from, int to) {}
