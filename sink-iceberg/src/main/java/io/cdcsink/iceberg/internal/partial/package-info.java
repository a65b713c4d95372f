/** Finds the partial changes that have no earlier row in their history. */
@NullMarked
package io.cdcsink.iceberg.internal.partial;

import org.jspecify.annotations.NullMarked;
