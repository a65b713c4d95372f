package io.cdcsink.elasticsearch.internal.config;

import static io.cdcsink.config.ConfigType.Scalar.DURATION;
import static io.cdcsink.config.ConfigType.Scalar.PATH;
import static io.cdcsink.config.ConfigType.Scalar.TEXT;
import static io.cdcsink.config.ConfigType.listOf;
import static io.cdcsink.config.ConfigType.mapOf;
import static io.cdcsink.config.ConfigType.sectionOf;

import io.cdcsink.config.ConfigKey;
import io.cdcsink.config.Section;
import io.cdcsink.config.Setting;
import io.cdcsink.config.SinkFactory;
import io.cdcsink.elasticsearch.ElasticsearchSink;
import io.cdcsink.sink.Naming;
import io.cdcsink.sink.Sink;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The {@code elasticsearch} sink. */
public final class ElasticsearchSinkFactory implements SinkFactory {
  private static final ConfigKey TARGET =
      new ConfigKey("target", TEXT, "The template of an index's name.");
  private static final ConfigKey ID = new ConfigKey("id", TEXT, "The template of a document's id.");
  private static final ConfigKey ROUTING =
      new ConfigKey("routing", TEXT, "The template of a document's routing.");
  private static final ConfigKey KEY =
      new ConfigKey(
          "elasticsearch",
          sectionOf(
              new ConfigKey("url", listOf(TEXT), "The URL of each node."),
              new ConfigKey("username", TEXT, "The user."),
              new ConfigKey("password", TEXT, "The user's password."),
              new ConfigKey("apiKey", TEXT, "An API key, in place of a user."),
              new ConfigKey(
                  "caCertificate", PATH, "A PEM file with the authority to trust for TLS."),
              TARGET,
              ID,
              ROUTING,
              new ConfigKey(
                  "tombstoneRetention", DURATION, "How long a deleted row's guard is kept."),
              new ConfigKey("renamed", mapOf(TEXT), "Tables that were renamed in the source.")),
          "Keeps each row as an Elasticsearch document.");

  @Override
  public ConfigKey key() {
    return KEY;
  }

  @Override
  public List<ConfigKey> tableKeys() {
    return List.of(
        TARGET,
        ID,
        ROUTING,
        new ConfigKey("unindexed", listOf(TEXT), "The columns to store but not index."));
  }

  @Override
  public Sink create(Setting settings, String name, Map<String, Section> tables) {
    Section section = settings.section();
    Setting url = section.required("url");
    ElasticsearchSink.Builder sink =
        url.check(() -> ElasticsearchSink.builder(String.join(",", url.texts()))).name(name);
    if (section.optional("username").or(() -> section.optional("password")).isPresent()) {
      section.oneOf(List.of("password", "apiKey"));
      sink.credentials(section.required("username").text(), section.required("password").text());
    }
    section.read("apiKey", Setting::text, sink::apiKey);
    section.read("caCertificate", Setting::existingFile, sink::caCertificate);
    section.read("tombstoneRetention", Setting::duration, sink::tombstoneRetention);
    tables.forEach(
        (table, own) ->
            own.read("unindexed", Setting::texts, columns -> sink.unindexed(table, columns)));
    section.read("renamed", Setting::textEntries, names -> names.forEach(sink::renamed));
    section.read("target", Setting::text, sink::target);
    tables.forEach(
        (table, own) -> own.read("target", Setting::text, target -> sink.targetFor(table, target)));
    return sink.id(naming("id", Naming.template("{id}"), section, tables))
        .routing(naming("routing", (table, key) -> "", section, tables))
        .build();
  }

  /** The template under {@code key} for the whole sink, with each table's own in its place. */
  private static Naming naming(
      String key, Naming byDefault, Section sink, Map<String, Section> tables) {
    Map<String, Naming> own = new HashMap<>();
    tables.forEach(
        (name, table) ->
            table.read(key, Setting::text, text -> own.put(name, Naming.template(text))));
    return sink.optional(key).map(text -> text.as(Naming::template)).orElse(byDefault).except(own);
  }
}
