/** Registers the Redis sinks with the pipeline file. */
@NullMarked
package io.cdcsink.redis.internal.config;

import org.jspecify.annotations.NullMarked;
