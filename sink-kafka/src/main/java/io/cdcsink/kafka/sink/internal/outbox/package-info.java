/** Turns an outbox table's rows into events. */
@NullMarked
package io.cdcsink.kafka.sink.internal.outbox;

import org.jspecify.annotations.NullMarked;
