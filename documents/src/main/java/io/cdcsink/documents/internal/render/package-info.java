/** Finds the documents that changes affect, and renders them from the state, a page at a time. */
@NullMarked
package io.cdcsink.documents.internal.render;

import org.jspecify.annotations.NullMarked;
