/**
 * The server plugin. Only this package is public; those below it are internal.
 *
 * <p>The code must respect these facts of Pinot 1.5.1:
 *
 * <ul>
 *   <li>{@code DocIdSetOperator} shares one array of ids a thread, and values load lazily. So
 *       cursors own their ids, and iterate the filter themselves.
 *   <li>A dictionary and a sorted index give one value a call, but each is a plain array behind a
 *       private field. {@code StoredBuffers} reads those of sealed segments directly.
 *   <li>Bulk readers assume ascending ids. So every read ascends, and rows are permuted afterwards.
 *   <li>Readers and scans free direct buffers at their end. So they are closed on every exit, and
 *       never used again.
 *   <li>Segments may be unmapped once {@code stop()} returns. So it waits for its workers even when
 *       it is interrupted.
 *   <li>{@code FilterPlanNode} takes the upsert snapshot, and fixes a consuming segment's size. So
 *       it runs first, even with no {@code WHERE}.
 *   <li>A consuming segment gains rows after its bounds are read. So it has no bound, and opens at
 *       once.
 *   <li>With nulls, {@code isSorted}, the minimum and the maximum describe placeholders. So null
 *       rows are a part of their own.
 *   <li>Explain runs a plan twice and never stops it. So constructors take no resources.
 *   <li>The streaming response drops empty blocks, and reports errors only at its end. So the
 *       schema is sent apart, and a dropped segment is reported at once.
 *   <li>The multi-stage leaf finds columns by name, and reads blocks on another thread. So columns
 *       are named as Pinot names them, and a block owns its data.
 *   <li>Pinot does not record how long a raw column's values are. So readers count bytes as they
 *       go, and a fetch that grows too large is repeated for fewer rows.
 * </ul>
 */
@NullMarked
package io.pinotsorted.orderby;

import org.jspecify.annotations.NullMarked;
