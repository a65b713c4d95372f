/** Helpers for this project's own tests and demo. Not API. */
@NullMarked
package io.cdcsink.testkit.internal;

import org.jspecify.annotations.NullMarked;
