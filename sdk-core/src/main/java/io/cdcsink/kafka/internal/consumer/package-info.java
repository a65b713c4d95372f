/** Polls Kafka and turns its records into pages. Not part of the API. */
@NullMarked
package io.cdcsink.kafka.internal.consumer;

import org.jspecify.annotations.NullMarked;
