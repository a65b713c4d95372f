/** Works out which keys of a cache a change affects. */
@NullMarked
package io.cdcsink.redis.internal.invalidation;

import org.jspecify.annotations.NullMarked;
