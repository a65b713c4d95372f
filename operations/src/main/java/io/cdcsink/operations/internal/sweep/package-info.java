/** Finds the rows that a later snapshot lacks, and removes them. */
@NullMarked
package io.cdcsink.operations.internal.sweep;

import org.jspecify.annotations.NullMarked;
