/** One sink's share of the work: dedupe, lanes, writes, retries, truncates and dead letters. */
@NullMarked
package io.cdcsink.internal.engine.delivery;

import org.jspecify.annotations.NullMarked;
