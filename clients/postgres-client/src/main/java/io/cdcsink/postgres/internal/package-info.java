/** URLs, pooled connections and SQLSTATEs, for every module that talks to PostgreSQL. Not API. */
@NullMarked
package io.cdcsink.postgres.internal;

import org.jspecify.annotations.NullMarked;
