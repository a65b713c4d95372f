/** Debezium's envelope, its variants, and each connector's log position. Not API. */
@NullMarked
package io.cdcsink.internal.decode.debezium;

import org.jspecify.annotations.NullMarked;
