/** The real servers that the sides write to, and how they are read back. */
@NullMarked
package io.cdcsink.benchmark.destination;

import org.jspecify.annotations.NullMarked;
