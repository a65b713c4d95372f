/** Tries a pipeline's parts, and some of its changes, with nothing changed. */
@NullMarked
package io.cdcsink.operations.internal.check;

import org.jspecify.annotations.NullMarked;
