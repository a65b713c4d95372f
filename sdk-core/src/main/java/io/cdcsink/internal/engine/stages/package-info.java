/**
 * Runs a pipeline that has joined documents: two runs of the engine that share sinks and one
 * handle.
 */
@NullMarked
package io.cdcsink.internal.engine.stages;

import org.jspecify.annotations.NullMarked;
