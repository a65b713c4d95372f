/** The user's choices, and Debezium's properties for them. Not part of the API. */
@NullMarked
package io.cdcsink.debezium.internal.settings;

import org.jspecify.annotations.NullMarked;
