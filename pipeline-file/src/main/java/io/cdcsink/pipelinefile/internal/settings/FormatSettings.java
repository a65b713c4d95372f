package io.cdcsink.pipelinefile.internal.settings;

import static io.cdcsink.config.ConfigType.Scalar.TEXT;
import static io.cdcsink.config.ConfigType.choice;
import static io.cdcsink.config.ConfigType.either;
import static io.cdcsink.config.ConfigType.mapOf;
import static io.cdcsink.config.ConfigType.sectionOf;

import io.cdcsink.config.ConfigKey;
import io.cdcsink.config.ConfigType;
import io.cdcsink.config.FormatFactory;
import io.cdcsink.config.Section;
import io.cdcsink.config.Setting;
import io.cdcsink.format.Format;
import io.cdcsink.format.Formats;
import io.cdcsink.format.VersionSource;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;

/** The {@code format} setting: a format's name, or a section. */
public final class FormatSettings {
  private static final List<ConfigKey> TOPIC_KEYS =
      List.of(
          new ConfigKey("name", TEXT, "The format's name."),
          new ConfigKey(
              "versionFrom",
              either(
                  choice("record", "offset"),
                  sectionOf(
                      new ConfigKey("header", TEXT, "The header that holds the version."),
                      new ConfigKey("column", TEXT, "The column that holds the version."))),
              "Where a change's version comes from."));
  private static final ConfigType.SectionOf SECTION =
      sectionOf(
          TOPIC_KEYS,
          new ConfigKey(
              "topics",
              mapOf(either(TEXT, sectionOf(TOPIC_KEYS))),
              "Patterns of topics, each with a format of its own."));

  public static final ConfigKey FORMAT =
      new ConfigKey(
          "format", either(TEXT, SECTION), "The records' format. By default it is recognised.");

  private final Factories<FormatFactory> factories =
      new Factories<>(FormatFactory.class, "format", SECTION.keys());

  /**
   * The format that a flag or a setting names: a JSON format of the core, or else a factory's.
   *
   * @throws IllegalArgumentException if there is no such format, listing those that there are
   */
  Format named(String name) {
    Optional<FormatFactory> factory =
        factories.all().stream().filter(each -> isNamed(each, name)).findFirst();
    Format builtIn;
    try {
      builtIn = Formats.named(name.strip());
    } catch (IllegalArgumentException unknown) {
      if (factory.isPresent()) {
        return factory.get().create(Optional.empty(), Formats.auto());
      }
      var known = new StringBuilder(String.valueOf(unknown.getMessage()));
      factories.all().forEach(each -> known.append(", ").append(each.name()));
      throw new IllegalArgumentException(known + ". " + Jars.howToAdd(), unknown);
    }
    if (factory.isPresent()) {
      throw new IllegalArgumentException(
          "%s registers the format \"%s\", which cdcsink has already. Give it another name"
              .formatted(factory.get().getClass().getName(), name));
    }
    return builtIn;
  }

  private static boolean isNamed(FormatFactory factory, String name) {
    return factory.name().equalsIgnoreCase(name.strip());
  }

  public Format read(Setting setting) {
    if (!setting.isSection()) {
      return setting.as(this::named);
    }
    Section section = setting.section(factories.keys());
    if (!factories.isSelectedIn(section)) {
      return envelope(section, section.optional("name"));
    }
    FormatFactory factory = factories.selectedIn(section);
    Format envelope =
        envelope(section, section.optional("name").filter(name -> !isNamed(factory, name.text())));
    return Factories.create(
        factory, section, settings -> factory.create(Optional.of(settings), envelope));
  }

  private Format envelope(Section section, Optional<Setting> name) {
    Format envelope = name.map(given -> given.as(this::named)).orElseGet(Formats::auto);
    Format format = versioned(envelope, section.optional("versionFrom"));
    List<Setting> topics = new ArrayList<>();
    section.optional("topics").ifPresent(patterns -> topics.addAll(patterns.entries().values()));
    Collections.reverse(topics); // the exception added last is asked first
    for (Setting topic : topics) {
      format =
          format.except(pattern(topic), ofTopic(topic, envelope, section.optional("versionFrom")));
    }
    return format;
  }

  /** A topic inherits from the section each setting that the topic leaves out. */
  private Format ofTopic(Setting topic, Format envelope, Optional<Setting> versionFrom) {
    if (!topic.isSection()) {
      return versioned(topic.as(this::named), versionFrom);
    }
    Section own = topic.section();
    return versioned(
        own.optional("name").map(name -> name.as(this::named)).orElse(envelope),
        own.optional("versionFrom").or(() -> versionFrom));
  }

  private static Pattern pattern(Setting topic) {
    try {
      return Pattern.compile(topic.name());
    } catch (PatternSyntaxException e) {
      throw topic.error(
          "%s is not a regular expression such as 'shop\\..*': %s"
              .formatted(topic.name(), e.getDescription()));
    }
  }

  private static Format versioned(Format format, Optional<Setting> versionFrom) {
    return versionFrom
        .flatMap(FormatSettings::versionSource)
        .map(format::versionFrom)
        .orElse(format);
  }

  /** Empty for the record's own version. */
  private static Optional<VersionSource> versionSource(Setting from) {
    if (from.isSection()) {
      Setting place = from.section().oneOf(List.of("header", "column"));
      return Optional.of(
          place.as(place.name().equals("header") ? VersionSource::header : VersionSource::column));
    }
    return switch (from.text().strip().toLowerCase(Locale.ROOT)) {
      case "record" -> Optional.empty();
      case "offset" -> Optional.of(VersionSource.offset());
      default ->
          throw from.error("versionFrom must be record, offset, {header: NAME} or {column: NAME}");
    };
  }
}
