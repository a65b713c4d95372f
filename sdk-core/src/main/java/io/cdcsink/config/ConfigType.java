package io.cdcsink.config;

import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The kind of value that a key takes. */
public sealed interface ConfigType {

  /** One value. {@link Setting} has a method that reads each. */
  enum Scalar implements ConfigType {
    TEXT,
    FLAG,
    COUNT,
    SIZE,
    DURATION,
    TIME,
    PATH
  }

  /** One of a few words, in any letter case. */
  record Choice(List<String> words) implements ConfigType {}

  /** A list. One value stands for a list of that value. */
  record ListOf(ConfigType item) implements ConfigType {}

  /** A mapping whose keys are the user's own, such as the names of tables. */
  record MapOf(ConfigType value) implements ConfigType {}

  /** A mapping that may hold only these keys. */
  record SectionOf(List<ConfigKey> keys) implements ConfigType {}

  /** A value with a short form, such as a URL, and a full form that is a mapping. */
  record Either(ConfigType shortForm, ConfigType mapping) implements ConfigType {}

  /**
   * A type that can hold itself. Whoever walks the keys must stop at a name that it has met.
   *
   * @param name the same wherever the type appears, as a JSON Schema's definition has
   */
  record Recursive(String name, Supplier<ConfigType> definition) implements ConfigType {}

  static ConfigType recursive(String name, Supplier<ConfigType> definition) {
    return new Recursive(name, definition);
  }

  static ConfigType choice(String... words) {
    return new Choice(List.of(words));
  }

  static ConfigType listOf(ConfigType item) {
    return new ListOf(item);
  }

  static ConfigType mapOf(ConfigType value) {
    return new MapOf(value);
  }

  static SectionOf sectionOf(ConfigKey... keys) {
    return new SectionOf(List.of(keys));
  }

  /** A section with some keys that other sections share. */
  static SectionOf sectionOf(List<ConfigKey> shared, ConfigKey... own) {
    return new SectionOf(Stream.concat(shared.stream(), Stream.of(own)).toList());
  }

  static ConfigType either(ConfigType shortForm, ConfigType mapping) {
    return new Either(shortForm, mapping);
  }
}
