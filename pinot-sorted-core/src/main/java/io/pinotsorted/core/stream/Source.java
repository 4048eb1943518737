package io.pinotsorted.core.stream;

/**
 * An input of a merge or a join.
 *
 * @param name what an error calls it, such as a server's address
 */
public record Source(String name, BlockStream blocks) {}
