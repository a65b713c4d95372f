/** Registers the checkpoint stores with the pipeline file. */
@NullMarked
package io.cdcsink.stores.internal.config;

import org.jspecify.annotations.NullMarked;
