/** Starts, times and stops those that are compared, each in a JVM of its own. */
@NullMarked
package io.cdcsink.benchmark.side;

import org.jspecify.annotations.NullMarked;
