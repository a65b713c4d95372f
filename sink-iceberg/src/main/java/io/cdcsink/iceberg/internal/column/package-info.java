/** Which column of a history holds each value, and in which type. */
@NullMarked
package io.cdcsink.iceberg.internal.column;

import org.jspecify.annotations.NullMarked;
