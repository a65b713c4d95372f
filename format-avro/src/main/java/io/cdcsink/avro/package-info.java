/** Avro records in a schema registry's wire format. */
@NullMarked
package io.cdcsink.avro;

import org.jspecify.annotations.NullMarked;
