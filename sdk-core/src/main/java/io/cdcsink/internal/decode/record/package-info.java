/** Reads the parts of a JSON record: its Kafka Connect schema, key, fields and rows. Not API. */
@NullMarked
package io.cdcsink.internal.decode.record;

import org.jspecify.annotations.NullMarked;
