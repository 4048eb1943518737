/** The server plugin. Only this package is public; those below it are internal. */
@NullMarked
package io.pinotsorted.orderby;

import org.jspecify.annotations.NullMarked;
