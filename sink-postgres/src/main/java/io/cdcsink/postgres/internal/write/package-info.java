/**
 * Commits batches and truncates through their guards, and finds the rows that the server refuses.
 */
@NullMarked
package io.cdcsink.postgres.internal.write;

import org.jspecify.annotations.NullMarked;
