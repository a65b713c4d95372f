/** The polled table, and the queries that read its rows as records. Not part of the API. */
@NullMarked
package io.cdcsink.postgres.source.internal.table;

import org.jspecify.annotations.NullMarked;
