/** Declares the file's own keys, and turns each section into calls of the pipeline's builder. */
@NullMarked
package io.cdcsink.pipelinefile.internal.settings;

import org.jspecify.annotations.NullMarked;
