/** Counts what a stream holds, and which changes came late. */
@NullMarked
package io.cdcsink.operations.internal.inspect;

import org.jspecify.annotations.NullMarked;
