/** Where reading starts and stops, and checkpoints as a group's offsets. Not part of the API. */
@NullMarked
package io.cdcsink.kafka.internal.offsets;

import org.jspecify.annotations.NullMarked;
