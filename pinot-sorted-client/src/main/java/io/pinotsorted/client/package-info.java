/** Reads Pinot tables in order. Start at {@link io.pinotsorted.client.OrderedReader}. */
@NullMarked
package io.pinotsorted.client;

import org.jspecify.annotations.NullMarked;
