/**
 * Ordered keys and values with serial transactions, in a file or in PostgreSQL. It knows nothing of
 * joins.
 */
@NullMarked
package io.cdcsink.documents.internal.store;

import org.jspecify.annotations.NullMarked;
