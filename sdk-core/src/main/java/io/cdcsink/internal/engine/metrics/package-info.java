/** Counters and meters, which the other parts of the engine write to. */
@NullMarked
package io.cdcsink.internal.engine.metrics;

import org.jspecify.annotations.NullMarked;
