/** The Kafka clients' settings, admin calls and failures. Not part of the API. */
@NullMarked
package io.cdcsink.kafka.internal.client;

import org.jspecify.annotations.NullMarked;
