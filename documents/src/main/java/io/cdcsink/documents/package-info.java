/**
 * Joined documents: a root row with the rows of other tables in it, kept right as any of them
 * changes.
 */
@NullMarked
package io.cdcsink.documents;

import org.jspecify.annotations.NullMarked;
