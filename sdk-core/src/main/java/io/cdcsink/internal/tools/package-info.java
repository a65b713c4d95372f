/**
 * The one way from the operators' tools into the engine, so that a tool decodes, shapes and judges
 * checkpoints by a run's own code. Not part of the API.
 */
@NullMarked
package io.cdcsink.internal.tools;

import org.jspecify.annotations.NullMarked;
