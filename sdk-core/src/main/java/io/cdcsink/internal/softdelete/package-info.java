/**
 * Soft deletes, for any sink that merges partial changes: a step that turns a delete into a partial
 * update, and a sink around the sink for the rows that are missing or deleted. Not API.
 */
@NullMarked
package io.cdcsink.internal.softdelete;

import org.jspecify.annotations.NullMarked;
