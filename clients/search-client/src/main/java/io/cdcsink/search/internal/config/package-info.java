/** Reads the settings that both sinks have from a pipeline file. */
@NullMarked
package io.cdcsink.search.internal.config;

import org.jspecify.annotations.NullMarked;
