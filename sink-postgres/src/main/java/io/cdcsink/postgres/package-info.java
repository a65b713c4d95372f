/**
 * PostgreSQL as a destination: {@link io.cdcsink.postgres.PostgresSink} keeps target tables, and
 * {@link io.cdcsink.postgres.PostgresHandlerSink} runs your own SQL once per change.
 */
@NullMarked
package io.cdcsink.postgres;

import org.jspecify.annotations.NullMarked;
