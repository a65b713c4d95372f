/** Redacts dead letters, and sends them again. */
@NullMarked
package io.cdcsink.operations.internal.deadletters;

import org.jspecify.annotations.NullMarked;
