/** The sinks' keys in a pipeline file. */
@NullMarked
package io.cdcsink.kafka.sink.internal.config;

import org.jspecify.annotations.NullMarked;
