/**
 * The first stage's sink: it keeps guarded rows in the state, and notes which documents they
 * affect.
 */
@NullMarked
package io.cdcsink.documents.internal.write;

import org.jspecify.annotations.NullMarked;
