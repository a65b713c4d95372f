/** The names of rows and guards, and a guard's stored form. */
@NullMarked
package io.cdcsink.redis.internal.guard;

import org.jspecify.annotations.NullMarked;
