/**
 * Asynchronous look-ups, as sinks around a sink, so that they share its lanes, order and retries.
 * Not API.
 */
@NullMarked
package io.cdcsink.internal.lookup;

import org.jspecify.annotations.NullMarked;
