/** Sends requests as bytes, and says what kind of failure an error is. */
@NullMarked
package io.cdcsink.search.internal.http;

import org.jspecify.annotations.NullMarked;
