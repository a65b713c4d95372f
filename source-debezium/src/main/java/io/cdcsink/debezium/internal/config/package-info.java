/** Registers the embedded Debezium source with the pipeline file. */
@NullMarked
package io.cdcsink.debezium.internal.config;

import org.jspecify.annotations.NullMarked;
