/** Kafka as a source and as a dead-letter queue. */
@NullMarked
package io.cdcsink.kafka;

import org.jspecify.annotations.NullMarked;
