package io.cdcsink.pipelinefile.internal.settings;

import io.cdcsink.config.CheckpointStoreFactory;
import io.cdcsink.config.ConfigFactory;
import io.cdcsink.config.ConfigKey;
import io.cdcsink.config.ConfigType;
import io.cdcsink.config.ConfigType.SectionOf;
import io.cdcsink.config.FormatFactory;
import io.cdcsink.config.PipelineExtension;
import io.cdcsink.config.SinkFactory;
import io.cdcsink.config.SourceFactory;
import io.cdcsink.pipelinefile.internal.schema.JsonSchema;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Every key of the pipeline file in one tree, with those that the class path's factories add. */
public final class DeclaredKeys {
  private final Map<ConfigType, List<String>> alternatives = new HashMap<>();
  private final SectionOf file;

  public DeclaredKeys() {
    file =
        new SectionOf(
            Stream.concat(
                    PipelineSettings.KEYS.stream().map(this::completed),
                    keysOf(PipelineExtension.class, "top-level key").stream())
                .toList());
  }

  public String jsonSchema() {
    return JsonSchema.of(file, alternatives);
  }

  List<ConfigKey> topLevel() {
    return file.keys();
  }

  private ConfigKey completed(ConfigKey key) {
    ConfigType type =
        switch (key.name()) {
          case "source" -> oneOf(key.type(), keysOf(SourceFactory.class, "source"));
          case "format" -> with(key.type(), keysOf(FormatFactory.class, "format"));
          case "checkpoints" ->
              with(key.type(), keysOf(CheckpointStoreFactory.class, "checkpoint store"));
          case "sinks" -> ConfigType.listOf(sink());
          default -> key.type();
        };
    return new ConfigKey(key.name(), type, key.description());
  }

  /** Under a sink's tables go the keys of every kind of sink. */
  private ConfigType sink() {
    var factories = new Factories<>(SinkFactory.class, "sink", List.of());
    Map<String, ConfigKey> tableKeys = new LinkedHashMap<>();
    for (SinkFactory factory : factories.all()) {
      factory.tableKeys().forEach(key -> tableKeys.merge(key.name(), key, DeclaredKeys::either));
    }
    List<ConfigKey> own =
        SinkSettings.KEYS.stream()
            .map(
                key ->
                    key.name().equals("tables")
                        ? new ConfigKey(
                            key.name(), with(key.type(), tableKeys.values()), key.description())
                        : key)
            .toList();
    return oneOf(new SectionOf(own), factories.keys());
  }

  private static ConfigKey either(ConfigKey first, ConfigKey second) {
    return new ConfigKey(
        first.name(),
        first.type().equals(second.type())
            ? first.type()
            : ConfigType.either(first.type(), second.type()),
        first.description().equals(second.description())
            ? first.description()
            : "This table's own " + first.name() + ".");
  }

  private ConfigType oneOf(ConfigType section, List<ConfigKey> kinds) {
    ConfigType whole = with(section, kinds);
    alternatives.put(whole, kinds.stream().map(ConfigKey::name).toList());
    return whole;
  }

  /** Adds keys to the section that the type is, or holds. */
  private static ConfigType with(ConfigType type, Collection<ConfigKey> more) {
    if (type instanceof ConfigType.Either either) {
      return ConfigType.either(either.shortForm(), with(either.mapping(), more));
    } else if (type instanceof ConfigType.MapOf map) {
      return ConfigType.mapOf(with(map.value(), more));
    }
    return new SectionOf(Stream.concat(more.stream(), ((SectionOf) type).keys().stream()).toList());
  }

  private static <F extends ConfigFactory> List<ConfigKey> keysOf(Class<F> type, String noun) {
    return new Factories<>(type, noun, List.of()).keys();
  }
}
