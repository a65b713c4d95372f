/** Kafka's clients, whose calls block, and the threads that make those calls. */
@NullMarked
package io.cdcsink.kafka.sink.internal.client;

import org.jspecify.annotations.NullMarked;
