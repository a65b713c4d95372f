/** Checkpoint stores. Any of them works with any source. */
@NullMarked
package io.cdcsink.stores;

import org.jspecify.annotations.NullMarked;
