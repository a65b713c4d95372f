package io.cdcsink.config;

import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;

/** A mapping that holds only declared keys. Not for you to implement. */
public interface Section {

  /**
   * The setting under a key.
   *
   * @throws IllegalArgumentException if the key is not declared, which is a mistake in the factory
   */
  Optional<Setting> optional(String key);

  Setting required(String key);

  /** The setting under the only one of these keys that is given. */
  Setting oneOf(List<String> keys);

  /** Whether a flag is given, and true. */
  default boolean isOn(String key) {
    return optional(key).filter(Setting::flag).isPresent();
  }

  /**
   * Passes a key's value, if one is given, to a builder, whose complaint is reported at the key's
   * line: {@code section.read("ttl", Setting::duration, builder::ttl)}.
   */
  default <T> void read(String key, Function<Setting, T> reader, Consumer<T> setter) {
    optional(key).ifPresent(value -> value.run(() -> setter.accept(reader.apply(value))));
  }
}
