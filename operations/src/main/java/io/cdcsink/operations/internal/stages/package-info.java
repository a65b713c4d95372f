/** How a tool covers both stages of a pipeline with joined documents. */
@NullMarked
package io.cdcsink.operations.internal.stages;

import org.jspecify.annotations.NullMarked;
