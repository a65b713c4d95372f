/** Failures that several modules report in the same words. */
@NullMarked
package io.cdcsink.failure.internal;

import org.jspecify.annotations.NullMarked;
