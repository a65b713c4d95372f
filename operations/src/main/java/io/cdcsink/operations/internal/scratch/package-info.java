/** Temporary tables on disk, for what does not fit in memory. */
@NullMarked
package io.cdcsink.operations.internal.scratch;

import org.jspecify.annotations.NullMarked;
