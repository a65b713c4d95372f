/** The ways from the source to the sinks, and their restarts. */
@NullMarked
package io.cdcsink.differential.stream;

import org.jspecify.annotations.NullMarked;
