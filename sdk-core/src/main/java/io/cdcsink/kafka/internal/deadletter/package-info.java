/** Prepares and reads a topic of dead letters. Not part of the API. */
@NullMarked
package io.cdcsink.kafka.internal.deadletter;

import org.jspecify.annotations.NullMarked;
