/** Registers the PostgreSQL sink with the pipeline file. */
@NullMarked
package io.cdcsink.postgres.internal.config;

import org.jspecify.annotations.NullMarked;
