package io.cdcsink.config;

import io.cdcsink.source.Source;

/** A kind of source, for {@code source}. */
public interface SourceFactory extends ConfigFactory {

  /** Makes the source from the value under {@link #key}. */
  Source create(Setting settings);
}
