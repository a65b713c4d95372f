/**
 * The second stage as the engine sees it: a source of one partition, whose records are documents.
 */
@NullMarked
package io.cdcsink.documents.internal.stage;

import org.jspecify.annotations.NullMarked;
