/** A pipeline's log and checkpoints, as every tool needs them. */
@NullMarked
package io.cdcsink.operations.internal.log;

import org.jspecify.annotations.NullMarked;
