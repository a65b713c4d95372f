/** Compares copies with the log, and repairs them. */
@NullMarked
package io.cdcsink.operations.internal.verify;

import org.jspecify.annotations.NullMarked;
