/** Registers the Avro format with the pipeline file. */
@NullMarked
package io.cdcsink.avro.internal.config;

import org.jspecify.annotations.NullMarked;
