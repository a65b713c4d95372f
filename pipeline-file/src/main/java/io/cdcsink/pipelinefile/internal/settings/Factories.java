package io.cdcsink.pipelinefile.internal.settings;

import static java.util.Objects.requireNonNull;

import io.cdcsink.config.ConfigException;
import io.cdcsink.config.ConfigFactory;
import io.cdcsink.config.ConfigKey;
import io.cdcsink.config.Section;
import io.cdcsink.config.Setting;
import io.cdcsink.failure.SetupException;
import io.cdcsink.pipelinefile.internal.yaml.Suggestions;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;

/** The factories of one interface that the class path registers, by the names of their keys. */
final class Factories<F extends ConfigFactory> {
  private final String noun;
  private final List<String> ownKeys;
  private final Map<String, F> byName = new TreeMap<>();

  /**
   * Finds the factories.
   *
   * @param noun what the factories make, such as "sink"
   * @param ownKeys the keys that stand beside the factories' keys in a section
   */
  Factories(Class<F> type, String noun, List<ConfigKey> ownKeys) {
    this.noun = noun;
    this.ownKeys = ownKeys.stream().map(ConfigKey::name).toList();
    try {
      ServiceLoader.load(type).forEach(this::register);
    } catch (ServiceConfigurationError | LinkageError e) {
      throw new ConfigException(
          "Cannot load a %s: %s. Check that its jar is built for Java %d or older and this version of cdcsink, and that the jars it needs are there. These jars register one: %s."
              .formatted(
                  noun,
                  withCause(e),
                  Runtime.version().feature(),
                  String.join(", ", Jars.holding("META-INF/services/" + type.getName()))));
    }
  }

  private void register(F factory) {
    String name = factory.key().name();
    // ServiceLoader takes the first of two versions of one class, and says nothing.
    List<String> origins = origins(factory);
    F earlier = byName.put(name, factory);
    if (earlier != null) {
      origins.addAll(0, origins(earlier));
    }
    if (origins.size() > 1) {
      throw new ConfigException(
          "The %s \"%s\" is registered twice: by %s. Remove one of them."
              .formatted(noun, name, String.join(", and by ", origins)));
    }
    if (ownKeys.contains(name)) {
      throw new ConfigException(
          "%s registers a %s as \"%s\", which is a key of the pipeline file. Give it another name."
              .formatted(factory.getClass().getName(), noun, name));
    }
  }

  private static List<String> origins(ConfigFactory factory) {
    String type = factory.getClass().getName();
    List<String> origins = new ArrayList<>();
    Jars.holding(type.replace('.', '/') + ".class")
        .forEach(jar -> origins.add(type + " in " + jar));
    return origins;
  }

  Collection<F> all() {
    return byName.values();
  }

  List<ConfigKey> keys() {
    return all().stream().map(ConfigFactory::key).toList();
  }

  /**
   * Reads a section that selects a factory. With none selected, an unknown key may lack its jar.
   */
  Section section(Setting setting) {
    Map<String, Setting> entries = setting.entries();
    if (Collections.disjoint(entries.keySet(), byName.keySet())) {
      for (Setting entry : entries.values()) {
        if (!ownKeys.contains(entry.name())) {
          throw unknownKind(entry, setting);
        }
      }
    }
    return setting.section(keys());
  }

  private ConfigException unknownKind(Setting entry, Setting mapping) {
    List<String> keys = Stream.concat(byName.keySet().stream(), ownKeys.stream()).toList();
    return entry.error(
        "%s%s The kinds of %s found are: %s. %s"
            .formatted(
                Suggestions.unknownKey(entry, mapping),
                Suggestions.intended(entry.name(), keys)
                    .map(" Did you mean \"%s\"?"::formatted)
                    .orElse(""),
                noun,
                byName.isEmpty() ? "none" : String.join(", ", byName.keySet()),
                Jars.howToAdd()));
  }

  boolean isSelectedIn(Section section) {
    return byName.keySet().stream().anyMatch(name -> section.optional(name).isPresent());
  }

  /** The one factory whose key the section has. */
  F selectedIn(Section section) {
    return requireNonNull(byName.get(section.oneOf(List.copyOf(byName.keySet())).name()));
  }

  /** Calls the factory with the value under its key, and reports a failure at that key's line. */
  static <T> T create(ConfigFactory factory, Section section, Function<Setting, T> call) {
    Setting settings = section.required(factory.key().name());
    try {
      return settings.check(() -> call.apply(settings));
    } catch (SetupException e) {
      throw settings.error(settings.name() + ": " + e.getMessage());
    } catch (LinkageError e) {
      throw settings.error(
          "%s cannot load a class that it needs: %s. %s"
              .formatted(settings.name(), withCause(e), Jars.howToAdd()));
    }
  }

  private static String withCause(Throwable error) {
    return error.getCause() == null ? error.toString() : error + " (" + error.getCause() + ")";
  }
}
