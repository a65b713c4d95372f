/** The envelopes of producers other than Debezium. Not API. */
@NullMarked
package io.cdcsink.internal.decode.envelope;

import org.jspecify.annotations.NullMarked;
