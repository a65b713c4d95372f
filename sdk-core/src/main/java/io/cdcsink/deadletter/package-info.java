/** Where changes go that cannot be applied. */
@NullMarked
package io.cdcsink.deadletter;

import org.jspecify.annotations.NullMarked;
