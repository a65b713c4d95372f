/** The sink's keys in a pipeline file. */
@NullMarked
package io.cdcsink.iceberg.internal.config;

import org.jspecify.annotations.NullMarked;
