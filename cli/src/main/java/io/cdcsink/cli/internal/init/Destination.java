package io.cdcsink.cli.internal.init;

import static java.util.stream.Collectors.toSet;

import io.cdcsink.config.ConfigKey;
import io.cdcsink.config.ConfigType;
import io.cdcsink.config.SinkFactory;
import io.cdcsink.database.internal.outline.Outline;
import io.cdcsink.database.internal.outline.Outline.TableOutline;
import io.cdcsink.failure.CdcException;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** One {@code --to}, as an item of {@code sinks}. */
record Destination(String kind, String name, ServerUrl url) {
  private static final String INDENT = "      ";
  private static final Duration PATIENCE = Duration.ofSeconds(5);
  private static final Pattern NAMED_KIND = Pattern.compile("(?s)(\\w+)\\+(\\w+://.*)");
  private static final Pattern OPENSEARCH =
      Pattern.compile("\"distribution\"\\s*:\\s*\"opensearch\"");

  /** Asks an HTTP server which product it is, and so may block. */
  static Destination of(String given, Predicate<String> isTaken, Map<String, String> environment) {
    Matcher named = NAMED_KIND.matcher(given.strip());
    String url = named.matches() ? named.group(2) : given;
    String kind =
        named.matches()
            ? known(named.group(1))
            : kindOf(new ServerUrl(url, "opensearch", environment));
    String name = YamlText.unused(kind, isTaken);
    return new Destination(kind, name, new ServerUrl(url, name, environment));
  }

  private static String kindOf(ServerUrl url) {
    if (url.scheme.matches("(.*:)?postgres(ql)?")) {
      return "postgres";
    } else if (url.scheme.startsWith("redis")) {
      return "redis";
    } else if (url.scheme.equals("kafka")) {
      return "kafka";
    } else if (url.scheme.matches("https?")) {
      return isOpenSearch(url) ? "opensearch" : "elasticsearch";
    }
    throw new IllegalArgumentException(
        "--to takes a URL that begins with postgresql://, redis://, kafka://, http:// or https://,"
            + " or a kind of sink and its URL, as in opensearch+https://HOST");
  }

  /** Any sink that has the key {@code url} will do, a user's own too. */
  private static String known(String kind) {
    List<String> kinds =
        ServiceLoader.load(SinkFactory.class).stream()
            .map(factory -> factory.get().key())
            .filter(
                key ->
                    key.type() instanceof ConfigType.SectionOf section
                        && section.keys().stream().anyMatch(each -> each.name().equals("url")))
            .map(ConfigKey::name)
            .sorted()
            .toList();
    return kinds.stream()
        .filter(kind::equalsIgnoreCase)
        .findAny()
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    "Before the + of a --to goes one of " + String.join(", ", kinds)));
  }

  /** A server that does not say counts as Elasticsearch. */
  private static boolean isOpenSearch(ServerUrl url) {
    try {
      var request = HttpRequest.newBuilder(URI.create(url.address())).timeout(PATIENCE);
      url.basicLogin().ifPresent(login -> request.header("Authorization", login));
      HttpResponse<String> answer =
          HttpClient.newBuilder()
              .version(HttpClient.Version.HTTP_1_1)
              .build()
              .send(request.build(), HttpResponse.BodyHandlers.ofString());
      return OPENSEARCH.matcher(answer.body()).find()
          || answer.headers().firstValue("WWW-Authenticate").orElse("").contains("OpenSearch");
    } catch (IOException silent) {
      return false;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return false;
    }
  }

  boolean ignoresLetterCase() {
    return kind.endsWith("search");
  }

  /** {@code document} names the suggested document, if there is one. */
  List<String> lines(
      ServerUrl from, Outline source, ChosenTables tables, Optional<String> document) {
    List<String> lines = new ArrayList<>(List.of("  - " + kind + ":"));
    if (kind.equals("kafka")) {
      if (url.hasLogin()) {
        throw new IllegalArgumentException(
            "A kafka:// URL takes no login. Give it under the sink's properties in the file");
      }
      lines.add(INDENT + "bootstrapServers: " + YamlText.scalar(url.host));
    } else {
      lines.addAll(url.keys(INDENT));
    }
    if (kind.equals("postgres")) {
      lines.addAll(postgresKeys(from, source, tables));
    } else if (tables.haveEqualNames() && (ignoresLetterCase() || kind.matches("redis|kafka"))) {
      lines.add(targetBySchema());
    }
    if (document.isPresent() && lines.stream().anyMatch(line -> line.contains("\"{schema}"))) {
      List<String> items = new ArrayList<>();
      tables.all().forEach(table -> items.add(YamlText.scalar(tables.nameOf(table)) + ": {}"));
      items.add("\"%s?\": {target: %1$s}".formatted(document.get()));
      lines.add(
          "    # The document that is suggested below has no schema, so it needs its own target.");
      lines.addAll(YamlText.flow("    ", "tables: {", items, "}"));
    }
    if (!name.equals(kind)) {
      lines.add("    name: " + name);
    }
    return lines;
  }

  private static String targetBySchema() {
    return INDENT + "target: \"{schema}_{table}\"  # Two schemas have tables of one name.";
  }

  private List<String> postgresKeys(ServerUrl from, Outline source, ChosenTables tables) {
    List<String> lines = new ArrayList<>();
    Outline copy = new Outline("", "", "public", Set.of(), Set.of(), List.of());
    try {
      copy = url.outline();
    } catch (CdcException e) {
      lines.add(
          YamlText.comment(INDENT, "This database could not be read. cdcsink check says why."));
    }
    if (copy.identity().equals(source.identity())) {
      throw new IllegalArgumentException(
          "--to names the source database, whose tables would be their own copies. Name another");
    }
    boolean isPostgres = from.scheme.contains("postgres");
    Set<String> schemas = tables.all().stream().map(TableOutline::schema).collect(toSet());
    Function<TableOutline, String> target = table -> "public." + table.name();
    if (isPostgres && !schemas.equals(Set.of("public")) && copy.schemas().containsAll(schemas)) {
      lines.add(INDENT + "target: \"{schema}.{table}\"");
      target = TableOutline::fullName;
    } else if (tables.haveEqualNames()) {
      lines.add(targetBySchema());
      target = table -> "public." + table.schema() + "_" + table.name();
    }
    Set<String> present = copy.tables().stream().map(TableOutline::fullName).collect(toSet());
    List<String> missing =
        tables.all().stream().map(target).filter(table -> !present.contains(table)).toList();
    if (!missing.isEmpty()) {
      lines.add(
          YamlText.comment(
              INDENT,
              "The first run creates %s, with only a key.".formatted(YamlText.some(missing))));
      if (isPostgres) {
        lines.add(
            YamlText.comment(
                INDENT,
                "For the source's own types and indexes, run this, drop triggers and foreign keys, and run init again:"));
        lines.add(
            YamlText.comment(
                INDENT,
                "  pg_dump --schema-only -O -x -N cdcsink --no-publications --no-subscriptions %s | psql %s"
                    .formatted(from.forPsql(), url.forPsql())));
      }
    }
    lines.add(INDENT + "createTables: true");
    lines.add(INDENT + "newColumns: add");
    return lines;
  }
}
