package io.cdcsink.cli.config;

import io.cdcsink.format.Format;
import io.cdcsink.format.Formats;

/** The {@code format} setting. */
final class FormatSettings {
  private FormatSettings() {}

  static Format read(Setting format) {
    return switch (format.choice("auto", "debezium", "versioned")) {
      case "debezium" -> Formats.debezium();
      case "versioned" -> Formats.versioned();
      default -> Formats.auto();
    };
  }
}
