package io.pinotsorted.orderby.read;

/**
 * What one query may keep over all its segments, however many are open.
 *
 * @param decodedValues heap, for the objects that dictionaries give
 * @param chunkBuffers direct memory, for the chunks of raw columns
 */
public record CacheBudget(Allowance decodedValues, Allowance chunkBuffers) {
  public CacheBudget() {
    this(new Allowance(8L << 20), new Allowance(256L << 20));
  }
}
