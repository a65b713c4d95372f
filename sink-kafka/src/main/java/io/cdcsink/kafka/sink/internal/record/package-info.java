/** The records that changes become, in the format "cdcsink". */
@NullMarked
package io.cdcsink.kafka.sink.internal.record;

import org.jspecify.annotations.NullMarked;
