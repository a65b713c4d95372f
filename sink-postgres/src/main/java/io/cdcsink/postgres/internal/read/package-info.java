/** Reads a copy back, to verify it and to notice lost rows. */
@NullMarked
package io.cdcsink.postgres.internal.read;

import org.jspecify.annotations.NullMarked;
