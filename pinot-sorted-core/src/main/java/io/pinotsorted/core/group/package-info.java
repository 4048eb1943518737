/**
 * Groups rows into partial results, and combines those that arrive in key order. A limit counts
 * whole groups, and keeps those that tie with the last.
 *
 * <p>{@code StateSizes} bounds a function's state from its parameters, and {@code StateGrowth} from
 * the values that it is about to be given. If large states fill a hash table, the remaining rows
 * are sorted and grouped as they pass. Pinot's plans and its reducer count nothing, so {@code
 * PinotsStates} is asked before they run: groups whose states may not fit are streamed, and what
 * cannot stream is refused.
 */
@InterfaceAudience.Private
@NullMarked
package io.pinotsorted.core.group;

import org.apache.pinot.spi.annotations.InterfaceAudience;
import org.jspecify.annotations.NullMarked;
