/** Writes batches and truncates, in Lua scripts that check the guards. */
@NullMarked
package io.cdcsink.redis.internal.write;

import org.jspecify.annotations.NullMarked;
