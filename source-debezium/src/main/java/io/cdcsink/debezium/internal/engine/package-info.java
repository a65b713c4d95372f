/** Runs Debezium's engine and turns its events into pages. Not part of the API. */
@NullMarked
package io.cdcsink.debezium.internal.engine;

import org.jspecify.annotations.NullMarked;
