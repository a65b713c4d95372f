package io.cdcsink.pipelinefile.internal.settings;

import static io.cdcsink.config.ConfigType.Scalar.PATH;

import io.cdcsink.config.ConfigKey;
import io.cdcsink.config.Setting;
import io.cdcsink.config.SourceFactory;
import io.cdcsink.source.FileSource;
import io.cdcsink.source.Source;

/** The {@code file} source. */
public final class FileSourceFactory implements SourceFactory {
  private static final ConfigKey KEY =
      new ConfigKey("file", PATH, "Reads records as JSON lines, plain or gzip.");

  @Override
  public ConfigKey key() {
    return KEY;
  }

  @Override
  public Source create(Setting settings) {
    return FileSource.of(settings.existingFile());
  }
}
