/** Polls a PostgreSQL table, by a rising id or by the time of each row's last update. */
@NullMarked
package io.cdcsink.postgres.source;

import org.jspecify.annotations.NullMarked;
