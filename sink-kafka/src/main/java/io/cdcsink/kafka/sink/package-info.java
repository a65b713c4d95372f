/** Sinks that publish to Kafka: rows to compacted topics, and an outbox's events. */
@NullMarked
package io.cdcsink.kafka.sink;

import org.jspecify.annotations.NullMarked;
