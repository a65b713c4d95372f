/** The database behind a Debezium stream, read over JDBC. */
@NullMarked
package io.cdcsink.database;

import org.jspecify.annotations.NullMarked;
