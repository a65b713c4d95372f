/** The interfaces that a destination implements, and the pieces that sinks share. */
@NullMarked
package io.cdcsink.sink;

import org.jspecify.annotations.NullMarked;
