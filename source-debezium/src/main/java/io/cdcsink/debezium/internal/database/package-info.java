/** The source database of an embedded connector. Not part of the API. */
@NullMarked
package io.cdcsink.debezium.internal.database;

import org.jspecify.annotations.NullMarked;
