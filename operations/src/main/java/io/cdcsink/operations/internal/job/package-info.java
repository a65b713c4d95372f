/** Long work that shows its progress, keeps to a rate, and goes on where it was after a kill. */
@NullMarked
package io.cdcsink.operations.internal.job;

import org.jspecify.annotations.NullMarked;
