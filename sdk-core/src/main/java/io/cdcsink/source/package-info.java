/** Where records come from: the source interfaces, files, polling, and a user's {@code Flux}. */
@NullMarked
package io.cdcsink.source;

import org.jspecify.annotations.NullMarked;
