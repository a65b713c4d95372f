/** The catalog, SQL and log positions of MySQL and MariaDB. Not part of the API. */
@NullMarked
package io.cdcsink.database.internal.mysql;

import org.jspecify.annotations.NullMarked;
