/** Finds the settings of a Debezium connector that lose data. */
@NullMarked
package io.cdcsink.operations.internal.connector;

import org.jspecify.annotations.NullMarked;
