/** What the PostgreSQL modules share, whichever driver they use. Not part of the API. */
@NullMarked
package io.cdcsink.internal.postgres;

import org.jspecify.annotations.NullMarked;
