/** Routes changes to their targets, and encodes them as statements over arrays. */
@NullMarked
package io.cdcsink.postgres.internal.row;

import org.jspecify.annotations.NullMarked;
