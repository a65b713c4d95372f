/** Reaching Redis, shared by the sinks and the checkpoint store. Not API. */
@NullMarked
package io.cdcsink.redis.internal.client;

import org.jspecify.annotations.NullMarked;
