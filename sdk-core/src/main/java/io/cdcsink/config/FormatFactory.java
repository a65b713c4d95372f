package io.cdcsink.config;

import io.cdcsink.format.Format;
import java.util.Optional;

/** A format, for {@code format: NAME}, {@code format: {KEY: SETTINGS}} and {@code --format}. */
public interface FormatFactory extends ConfigFactory {

  /** The format's name, which by default is its key's. */
  default String name() {
    return key().name();
  }

  /**
   * Makes the format.
   *
   * @param settings the value under {@link #key}, or empty if the format is only named
   * @param envelope the JSON format that the section's other keys describe, for an encoding such as
   *     Avro, whose records hold an envelope
   */
  Format create(Optional<Setting> settings, Format envelope);
}
