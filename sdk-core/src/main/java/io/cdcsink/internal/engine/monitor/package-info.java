/** Watches a run, for gauges and for callers on other threads. */
@NullMarked
package io.cdcsink.internal.engine.monitor;

import org.jspecify.annotations.NullMarked;
