/** Reads a sink's rows back, and finds the rows that should not be there. */
@NullMarked
package io.cdcsink.operations.internal.copy;

import org.jspecify.annotations.NullMarked;
