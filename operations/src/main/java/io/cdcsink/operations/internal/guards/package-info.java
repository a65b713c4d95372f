/** Finds the table and the key that an operator means. */
@NullMarked
package io.cdcsink.operations.internal.guards;

import org.jspecify.annotations.NullMarked;
