/** Reads rows and guards back, for the operator tools. */
@NullMarked
package io.cdcsink.redis.internal.verify;

import org.jspecify.annotations.NullMarked;
