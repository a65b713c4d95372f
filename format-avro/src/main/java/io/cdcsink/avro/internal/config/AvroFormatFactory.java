package io.cdcsink.avro.internal.config;

import static io.cdcsink.config.ConfigType.Scalar.PATH;
import static io.cdcsink.config.ConfigType.Scalar.TEXT;
import static io.cdcsink.config.ConfigType.either;
import static io.cdcsink.config.ConfigType.listOf;
import static io.cdcsink.config.ConfigType.sectionOf;

import io.cdcsink.avro.AvroFormat;
import io.cdcsink.config.ConfigKey;
import io.cdcsink.config.FormatFactory;
import io.cdcsink.config.Section;
import io.cdcsink.config.Setting;
import io.cdcsink.failure.SetupException;
import io.cdcsink.format.Format;
import java.util.List;
import java.util.Optional;

/** The {@code avro} format, which the key {@code registry} selects. */
public final class AvroFormatFactory implements FormatFactory {
  private static final ConfigKey KEY =
      new ConfigKey(
          "registry",
          either(
              listOf(TEXT),
              sectionOf(
                  new ConfigKey("url", listOf(TEXT), "The registry's URL, or several."),
                  new ConfigKey("username", TEXT, "The user."),
                  new ConfigKey("password", TEXT, "The user's password."),
                  new ConfigKey("token", TEXT, "A bearer token, in place of a user."),
                  new ConfigKey(
                      "caCertificate", PATH, "A PEM file with the authority to trust for TLS."))),
          "The schema registry of Avro records.");

  @Override
  public ConfigKey key() {
    return KEY;
  }

  @Override
  public String name() {
    return "avro";
  }

  @Override
  public Format create(Optional<Setting> settings, Format envelope) {
    Setting registry =
        settings.orElseThrow(
            () ->
                new IllegalArgumentException(
                    "Avro needs its schema registry, as in format: {registry: \"http://localhost:8081\"}"));
    if (!registry.isSection()) {
      return builder(registry).envelope(envelope).build();
    }
    Section section = registry.section();
    AvroFormat.Builder avro = builder(section.required("url")).envelope(envelope);
    if (section.optional("username").or(() -> section.optional("password")).isPresent()) {
      section.oneOf(List.of("password", "token"));
      avro.credentials(section.required("username").text(), section.required("password").text());
    }
    section.read("token", Setting::text, avro::token);
    section.read("caCertificate", Setting::existingFile, avro::caCertificate);
    try {
      return avro.build();
    } catch (SetupException unreadableCertificate) {
      throw section
          .required("caCertificate")
          .error(String.valueOf(unreadableCertificate.getMessage()));
    }
  }

  private static AvroFormat.Builder builder(Setting url) {
    return url.check(() -> AvroFormat.builder(String.join(",", url.texts())));
  }
}
