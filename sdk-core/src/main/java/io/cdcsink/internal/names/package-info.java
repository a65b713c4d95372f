/** Checks the table and column names that a pipeline was given against those of its stream. */
@NullMarked
package io.cdcsink.internal.names;

import org.jspecify.annotations.NullMarked;
