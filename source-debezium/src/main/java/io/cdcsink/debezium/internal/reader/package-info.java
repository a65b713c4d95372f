/**
 * Decides when to snapshot and when to stream, and gives the pages to the pipeline. Not part of the
 * API.
 */
@NullMarked
package io.cdcsink.debezium.internal.reader;

import org.jspecify.annotations.NullMarked;
