package io.cdcsink.cli.internal.config;

import io.cdcsink.elasticsearch.ElasticsearchSink;
import io.cdcsink.sink.Naming;
import io.cdcsink.sink.Sink;
import java.util.List;
import java.util.Map;

/** An {@code elasticsearch} sink. */
final class ElasticsearchSettings implements SinkSettings {

  @Override
  public String[] tableKeys() {
    return new String[] {"target", "id", "routing", "unindexed"};
  }

  @Override
  public Sink build(Setting destination, String name, Map<String, Section> tables) {
    Section section =
        destination.section(
            "url",
            "username",
            "password",
            "apiKey",
            "caCertificate",
            "target",
            "id",
            "routing",
            "tombstoneRetention",
            "renamed");
    Setting url = section.required("url");
    ElasticsearchSink.Builder sink =
        url.check(() -> ElasticsearchSink.builder(String.join(",", url.texts())));
    destination.run(() -> sink.name(name));
    if (section.optional("username").or(() -> section.optional("password")).isPresent()) {
      section.oneOf(List.of("password", "apiKey"));
      sink.credentials(section.required("username").text(), section.required("password").text());
    }
    section.give("apiKey", sink::apiKey);
    section.optional("caCertificate").ifPresent(pem -> sink.caCertificate(pem.existingFile()));
    section.give("tombstoneRetention", text -> sink.tombstoneRetention(Scalars.duration(text)));
    tables.forEach(
        (table, settings) ->
            settings
                .optional("unindexed")
                .ifPresent(columns -> sink.unindexed(table, columns.texts())));
    section
        .optional("renamed")
        .ifPresent(names -> names.run(() -> names.textEntries().forEach(sink::renamed)));
    section.give("target", sink::target);
    tables.forEach((table, own) -> own.give("target", target -> sink.targetFor(table, target)));
    return sink.id(SinkSettings.naming("id", Naming.template("{id}"), section, tables))
        .routing(SinkSettings.naming("routing", (table, key) -> "", section, tables))
        .build();
  }
}
