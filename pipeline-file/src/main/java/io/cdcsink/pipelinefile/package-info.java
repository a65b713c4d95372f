/** Loads a pipeline from a YAML file: see {@link io.cdcsink.pipelinefile.PipelineFile}. */
@NullMarked
package io.cdcsink.pipelinefile;

import org.jspecify.annotations.NullMarked;
