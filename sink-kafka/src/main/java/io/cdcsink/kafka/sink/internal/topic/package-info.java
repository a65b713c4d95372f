/** Keeps each key's newest change last in its topic, and reads the topics back. */
@NullMarked
package io.cdcsink.kafka.sink.internal.topic;

import org.jspecify.annotations.NullMarked;
