/**
 * Turns records into changes. An {@code Envelope} reads one producer's JSON with the help of a
 * {@code TopicState}. The envelopes are in {@code debezium} and {@code envelope}, and build on
 * {@code record} and {@code version}; {@code key} then settles each change's key. Not API.
 */
@NullMarked
package io.cdcsink.internal.decode;

import org.jspecify.annotations.NullMarked;
