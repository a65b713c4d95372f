/**
 * Fills new targets from the source database or the log, and swaps them in for a sink's live ones.
 */
@NullMarked
package io.cdcsink.operations.internal.rebuild;

import org.jspecify.annotations.NullMarked;
