/** PostgreSQL's catalog, SQL and log positions. Not part of the API. */
@NullMarked
package io.cdcsink.database.internal.postgres;

import org.jspecify.annotations.NullMarked;
