/** Redis as a destination: a guarded copy of rows, or a cache to invalidate. */
@NullMarked
package io.cdcsink.redis;

import org.jspecify.annotations.NullMarked;
