package io.cdcsink.search.internal.config;

import static io.cdcsink.config.ConfigType.Scalar.PATH;
import static io.cdcsink.config.ConfigType.Scalar.TEXT;
import static io.cdcsink.config.ConfigType.listOf;
import static io.cdcsink.config.ConfigType.sectionOf;

import io.cdcsink.config.ConfigKey;
import io.cdcsink.config.Section;
import io.cdcsink.config.Setting;
import io.cdcsink.config.SinkFactory;
import io.cdcsink.config.internal.CommonKeys;
import io.cdcsink.internal.shared.Arguments;
import io.cdcsink.search.internal.SearchSink;
import io.cdcsink.search.internal.SinkOptions;
import io.cdcsink.search.internal.http.Authentication;
import io.cdcsink.search.internal.http.Endpoint;
import io.cdcsink.search.internal.server.Product;
import io.cdcsink.sink.Naming;
import io.cdcsink.sink.Sink;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;

/** Makes either product's sink. The two differ in one key, for a login without a password. */
public abstract class SearchSinkFactory implements SinkFactory {
  private static final ConfigKey TARGET =
      new ConfigKey("target", TEXT, "The template of an index's name.");
  private static final ConfigKey ID = new ConfigKey("id", TEXT, "The template of a document's id.");
  private static final ConfigKey ROUTING =
      new ConfigKey("routing", TEXT, "The template of a document's routing.");
  private static final ConfigKey PIPELINE =
      new ConfigKey("pipeline", TEXT, "The ingest pipeline that each document goes through.");

  private final Product product;
  private final String loginKey;
  private final String loginMeaning;
  private final Function<String, Authentication> login;

  protected SearchSinkFactory(
      Product product,
      String loginKey,
      String loginMeaning,
      Function<String, Authentication> login) {
    this.product = product;
    this.loginKey = loginKey;
    this.loginMeaning = loginMeaning;
    this.login = login;
  }

  @Override
  public ConfigKey key() {
    return new ConfigKey(
        product.name().toLowerCase(Locale.ROOT),
        sectionOf(
            new ConfigKey("url", listOf(TEXT), "The URL of each node."),
            new ConfigKey("username", TEXT, "The user."),
            new ConfigKey("password", TEXT, "The user's password."),
            new ConfigKey(loginKey, TEXT, loginMeaning),
            new ConfigKey("caCertificate", PATH, "A PEM file with the authority to trust for TLS."),
            TARGET,
            ID,
            ROUTING,
            PIPELINE,
            CommonKeys.TOMBSTONE_RETENTION,
            CommonKeys.RENAMED),
        "Keeps each row as an " + product + " document.");
  }

  @Override
  public List<ConfigKey> tableKeys() {
    return List.of(
        TARGET,
        ID,
        ROUTING,
        PIPELINE,
        new ConfigKey("nested", listOf(TEXT), "The arrays that a new index maps as nested."),
        new ConfigKey("unindexed", listOf(TEXT), "The columns to store but not index."));
  }

  @Override
  public Sink create(Setting settings, String name, Map<String, Section> tables) {
    Section section = settings.section();
    var sink = new SinkOptions(product);
    sink.name = name;
    section.read(
        "tombstoneRetention",
        Setting::duration,
        retention ->
            sink.tombstoneRetention = Arguments.duration("The tombstone retention", retention));
    section.read(
        "renamed",
        Setting::textEntries,
        names -> names.forEach((former, now) -> sink.renames = sink.renames.and(former, now)));
    section.read("pipeline", Setting::text, pipeline -> sink.pipeline = pipeline);
    tables.forEach(
        (table, own) -> {
          own.read("nested", Setting::names, paths -> sink.nested.put(table, List.of(paths)));
          own.read(
              "unindexed", Setting::texts, columns -> sink.unindexed.put(table, List.of(columns)));
          own.read(
              "pipeline", Setting::text, pipeline -> sink.pipelineByTable.put(table, pipeline));
        });
    sink.target = naming("target", sink.target, section, tables);
    sink.id = naming("id", sink.id, section, tables);
    sink.routing = naming("routing", (table, key) -> "", section, tables);
    return new SearchSink(sink, endpoint(section)::connect);
  }

  private Endpoint endpoint(Section section) {
    Setting url = section.required("url");
    Endpoint endpoint = url.check(() -> Endpoint.parse(product, String.join(",", url.texts())));
    if (section.optional("username").or(() -> section.optional("password")).isPresent()) {
      section.oneOf(List.of("password", loginKey));
      endpoint =
          endpoint.with(
              Authentication.basic(
                  section.required("username").text() + ":" + section.required("password").text()));
    }
    endpoint =
        section.optional(loginKey).map(text -> text.as(login)).map(endpoint::with).orElse(endpoint);
    return section
        .optional("caCertificate")
        .map(Setting::existingFile)
        .map(endpoint::withCaCertificate)
        .orElse(endpoint);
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
