/**
 * The layout of the state within a store: rows with their guards, links, invalidations and dirty
 * roots.
 */
@NullMarked
package io.cdcsink.documents.internal.state;

import org.jspecify.annotations.NullMarked;
