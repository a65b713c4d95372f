/** Fills copies from the source database, and lifts the stops that the fill makes needless. */
@NullMarked
package io.cdcsink.operations.internal.backfill;

import org.jspecify.annotations.NullMarked;
