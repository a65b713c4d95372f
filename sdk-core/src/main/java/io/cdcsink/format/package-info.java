/** Turns records into changes. */
@NullMarked
package io.cdcsink.format;

import org.jspecify.annotations.NullMarked;
