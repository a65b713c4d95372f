package io.cdcsink.config;

import io.cdcsink.CdcPipeline;

/** A key at the top level of the file, which can add a step or set an option of the pipeline. */
public interface PipelineExtension extends ConfigFactory {

  /**
   * Called if the file has the {@link #key}: after the file's own filters and shaping, and before
   * its sinks. Several extensions are called in the alphabetical order of their keys.
   */
  void configure(Setting settings, CdcPipeline.Builder pipeline);
}
