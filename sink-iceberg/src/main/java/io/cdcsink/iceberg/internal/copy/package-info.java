/** Reading a history's current rows back, for the operators' tools. */
@NullMarked
package io.cdcsink.iceberg.internal.copy;

import org.jspecify.annotations.NullMarked;
