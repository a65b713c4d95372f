/** Gives a decoded change its key, and splits an update that changes the key. Not API. */
@NullMarked
package io.cdcsink.internal.decode.key;

import org.jspecify.annotations.NullMarked;
