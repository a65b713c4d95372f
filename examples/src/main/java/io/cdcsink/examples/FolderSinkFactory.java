package io.cdcsink.examples;

import io.cdcsink.config.ConfigKey;
import io.cdcsink.config.ConfigType;
import io.cdcsink.config.Section;
import io.cdcsink.config.Setting;
import io.cdcsink.config.SinkFactory;
import io.cdcsink.sink.Sink;
import java.util.Map;

/**
 * Lets a pipeline file say {@code folder: {path: copy}}. The jar names this class in {@code
 * META-INF/services/io.cdcsink.config.SinkFactory}.
 */
public final class FolderSinkFactory implements SinkFactory {
  @Override
  public ConfigKey key() {
    var path = new ConfigKey("path", ConfigType.Scalar.PATH, "The folder to write to.");
    return new ConfigKey("folder", ConfigType.sectionOf(path), "Keeps each row in a JSON file.");
  }

  @Override
  public Sink create(Setting settings, String name, Map<String, Section> tables) {
    return new FolderSink(settings.section().required("path").path(), name);
  }
}
