package io.pinotsorted.join.algorithm;

import io.pinotsorted.join.stream.BlockStream;

/**
 * One side of a join.
 *
 * @param name what an error calls it
 * @param width the number of columns in its rows
 */
public record JoinInput(String name, int width, BlockStream blocks) {}
