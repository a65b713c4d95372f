/** Puts a rebuilt table in a live table's place. */
@NullMarked
package io.cdcsink.postgres.internal.swap;

import org.jspecify.annotations.NullMarked;
