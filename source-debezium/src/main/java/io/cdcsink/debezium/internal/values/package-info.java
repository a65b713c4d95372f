/** Keeps the values that Debezium's own conversions lose. Not part of the API. */
@NullMarked
package io.cdcsink.debezium.internal.values;

import org.jspecify.annotations.NullMarked;
