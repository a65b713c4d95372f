/** Registers the polling source with the pipeline file. */
@NullMarked
package io.cdcsink.postgres.source.internal.config;

import org.jspecify.annotations.NullMarked;
