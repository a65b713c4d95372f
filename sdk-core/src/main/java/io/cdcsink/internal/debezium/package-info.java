/** Debezium's envelope for each database, and the envelopes made from it. Not API. */
@NullMarked
package io.cdcsink.internal.debezium;

import org.jspecify.annotations.NullMarked;
