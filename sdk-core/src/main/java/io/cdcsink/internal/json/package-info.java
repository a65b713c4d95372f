/** JSON read as slices of the original bytes. Not API. */
@NullMarked
package io.cdcsink.internal.json;

import org.jspecify.annotations.NullMarked;
