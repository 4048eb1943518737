/** Merge joins and the merging receive for Pinot's multi-stage engine. */
@NullMarked
package io.pinotsorted.multistage;

import org.jspecify.annotations.NullMarked;
