package io.pinotsorted.join.algorithm;

import io.pinotsorted.core.stream.OrderedStream;
import org.apache.pinot.common.utils.DataSchema;

/** One side of a join. The order of its rows starts with the one that the join needs. */
public record JoinInput(DataSchema schema, OrderedStream rows) {}
