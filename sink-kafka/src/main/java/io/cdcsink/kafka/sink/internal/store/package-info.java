/** A map in temporary files, which keeps a topic's records off the heap. */
@NullMarked
package io.cdcsink.kafka.sink.internal.store;

import org.jspecify.annotations.NullMarked;
