/**
 * Moves the cursor so that no row is skipped, however late the row commits. Not part of the API.
 */
@NullMarked
package io.cdcsink.postgres.source.internal.paging;

import org.jspecify.annotations.NullMarked;
