/** Noticing a history that was dropped or rolled back. */
@NullMarked
package io.cdcsink.iceberg.internal.marks;

import org.jspecify.annotations.NullMarked;
