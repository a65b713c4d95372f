/** Tracks which records are finished, and saves that as marks and checkpoints. */
@NullMarked
package io.cdcsink.internal.engine.progress;

import org.jspecify.annotations.NullMarked;
