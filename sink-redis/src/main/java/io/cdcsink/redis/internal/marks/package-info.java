/** Stores the marks that show when Redis has lost rows. */
@NullMarked
package io.cdcsink.redis.internal.marks;

import org.jspecify.annotations.NullMarked;
