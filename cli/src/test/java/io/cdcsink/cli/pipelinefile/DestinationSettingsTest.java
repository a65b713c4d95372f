package io.cdcsink.cli.pipelinefile;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdcsink.CdcPipeline;
import io.cdcsink.change.Row;
import io.cdcsink.config.ConfigException;
import io.cdcsink.pipelinefile.PipelineFile;
import io.cdcsink.status.RunSummary;
import io.cdcsink.testkit.TestChange;
import io.cdcsink.testkit.server.Certificate;
import io.cdcsink.testkit.server.PostgresDatabase;
import io.cdcsink.testkit.server.PostgresServer;
import io.cdcsink.testkit.server.RedisServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DestinationSettingsTest {
  private static final RedisServer redis = RedisServer.shared();

  @TempDir Path folder;
  private final String table = "t" + UUID.randomUUID().toString().substring(0, 8);

  private CdcPipeline load(String yaml, String postgres, String redisUrl) throws IOException {
    String head =
        "name: $T\nsource: {file: records.jsonl}\ntables: {$T: {key: id, types: {id: bigint}}, other: {key: id}}\n";
    return PipelineFile.load(
        Files.writeString(folder.resolve("p.yaml"), (head + yaml).replace("$T", table)),
        Map.of("PG", postgres, "REDIS", redisUrl));
  }

  private void append(TestChange... changes) throws IOException {
    Files.write(
        folder.resolve("records.jsonl"),
        Stream.of(changes).map(change -> new String(change.toRecord().value(), UTF_8)).toList(),
        StandardOpenOption.CREATE,
        StandardOpenOption.APPEND);
  }

  @Test
  void eachSinkWritesWhereTheFileSays() throws IOException {
    PostgresDatabase database = PostgresServer.shared().newDatabase();
    database.execute(
        "CREATE SCHEMA copy; CREATE TABLE copy.people (id int PRIMARY KEY); CREATE TABLE public_other (id int PRIMARY KEY)");
    append(TestChange.insert(table, 1).with("email", "ada"), TestChange.insert("other", 2));
    List.of("-email:ada", "-page:2", "-page:1")
        .forEach(key -> redis.command("SET", table + key, "old"));

    load(
            """
            sinks:
              - postgres: {url: "${PG}", target: "{schema}_{table}", newColumns: Ignore, tombstoneRetention: 30d}
                tables: {$T: {target: copy.people}, other: }
              - redis: {url: "${REDIS}", target: "$T-{table}", as: hash, ttl: 1h}
                tables: {$T: {target: "$T-user/{key.id}"}, other: }
              - redisInvalidation: {url: "${REDIS}", keys: "$T-page:{id}"}
                tables: {$T: {keys: ["$T-email:{row.email}"]}, other: }
            """,
            database.url(),
            redis.url())
        .run()
        .block();

    assertThat(database.query("TABLE copy.people")).containsExactly(Row.fromJson("{\"id\":1}"));
    assertThat(database.query("TABLE public_other")).containsExactly(Row.fromJson("{\"id\":2}"));
    assertThat(redis.keys(table))
        .containsOnly(table + "-user/1", table + "-other:2", table + "-page:1");
    assertThat(redis.command("HGET", table + "-user/1", "email")).isEqualTo("ada");
    assertThat((Long) redis.command("TTL", table + "-user/1")).isBetween(1L, 3600L);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{file: state/checkpoints.json, interval: 5s}",
        "{redis: \"${REDIS}\"}",
        "{redis: {url: \"${REDIS}\"}}",
        "{postgres: {url: \"${PG}\"}}"
      })
  void aSecondRunGoesOnFromTheCheckpoint(String store) throws IOException {
    String yaml = "sinks: [redis: {url: \"${REDIS}\"}]\ncheckpoints: " + store;
    String postgres = PostgresServer.shared().newDatabase().url();
    append(TestChange.insert(table, 1), TestChange.insert(table, 2));
    assertThat(load(yaml, postgres, redis.url()).run().block().records()).isEqualTo(2);

    append(TestChange.insert(table, 3));

    assertThat(load(yaml, postgres, redis.url()).run().block().records()).isOne();
    assertThat(redis.rows(table)).containsOnlyKeys("1", "2", "3");
  }

  @Test
  void aRedisPasswordNeedsNoUserAndNoEncoding() throws IOException {
    try (RedisServer secured = RedisServer.start(Map.of("requirepass", "p@ss/w:rd"))) {
      append(TestChange.insert(table, 1));
      String access = "{url: \"${REDIS}\", password: \"p@ss/w:rd\"}";

      load(
              "sinks: [redis: %s]\ncheckpoints: {redis: %s}".formatted(access, access),
              "",
              secured.url())
          .run()
          .block();

      assertThat(secured.rows(table)).containsOnlyKeys("1");
    }
  }

  @Test
  void aPostgresPasswordNeedsNoEncoding() throws IOException {
    try (PostgresServer secured = PostgresServer.startSecured(Map.of())) {
      PostgresDatabase database = secured.newDatabase();
      database.execute("CREATE ROLE app SUPERUSER LOGIN PASSWORD 'p@ss/w%rd'");
      append(TestChange.insert(table, 1));
      String access = "url: \"${PG}\", password: \"p@ss/w%rd\"";
      String yaml =
          "sinks: [{postgres: {%s, createTables: true}}]\ncheckpoints: {postgres: {%s}}"
              .formatted(access, access);

      load(yaml, "postgresql://app@" + secured.address() + "/" + database.name(), "").run().block();

      assertThat(database.rows(table, List.of("id"))).containsOnlyKeys("1");
    }
  }

  @Test
  void postgresIsReachedAlikeAsASourceASinkAndAStore() throws IOException {
    try (PostgresServer secured = PostgresServer.startSecured(Map.of())) {
      PostgresDatabase database = secured.newDatabase();
      database.execute(
          """
          CREATE ROLE app SUPERUSER LOGIN PASSWORD 'secret';
          CREATE TABLE events (id serial PRIMARY KEY);
          CREATE TABLE copied (id int PRIMARY KEY);
          INSERT INTO events DEFAULT VALUES""");
      // With verify-full, the certificate is needed: the JVM does not trust the server's.
      String access =
          "url: 'postgresql://nobody@%s/%s?sslmode=verify-full', username: app, password: secret, caCertificate: '%s'"
              .formatted(secured.address(), database.name(), Certificate.loopback().pem());
      String yaml =
          """
          source: {poll: {%1$s, table: events, byId: id, stopAt: end}}
          sinks: [{postgres: {%1$s, target: copied}}]
          checkpoints: {postgres: {%1$s}}"""
              .formatted(access);

      PipelineFile.load(Files.writeString(folder.resolve("p.yaml"), yaml), Map.of()).run().block();

      assertThat(database.rows("copied", List.of("id"))).containsOnlyKeys("1");
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          sinks: [postgres: {url: "mysql://me:s3cret@h/db"}]                    | line 4: url:
          sinks: [postgres: {url: "${PG}", newColumns: drop}]                   | one of stop, ignore, add
          sinks: [postgres: {url: "${PG}", createTable: true}]                  | Did you mean "createTables"?
          sinks: [{postgres: {url: "${PG}"}, tables: {a: {target: "{tabel}"}}}] | unknown {tabel}
          sinks: [{postgres: {url: "${PG}"}, name: " "}]                        | cannot be blank
          sinks: [redis: {url: "me:s3cret@h"}]                                  | line 4: url:
          sinks: [redis: {url: "${REDIS}", ttl: 60}]                            | with its unit
          sinks: [redis: {url: "${REDIS}", username: app}]                      | needs "password"
          sinks: [redis: {url: "${REDIS}", caCertificate: p.yaml}]              | starts with rediss
          sinks: [redisInvalidation: {url: "${REDIS}", keys: []}]               | at least one key
          sinks: [redisInvalidation: {url: "${REDIS}", keys: "a:{email}"}]      | {row.COLUMN}
          checkpoints: {file: a.json, redis: "${REDIS}"}                        | exactly one of file, postgres, redis
          checkpoints: {postgres: "mysql://me:s3cret@h/db"}                     | line 4: postgres:
          """)
  void aMistakeIsNamedWithNoSecret(String yaml, String message) throws IOException {
    append();
    assertThatThrownBy(() -> load(yaml, "postgresql://app@127.0.0.1/copy", redis.url()))
        .isInstanceOf(ConfigException.class)
        .hasMessageContaining(message)
        .hasMessageNotContaining("s3cret");
  }

  @Test
  void oneSinkCanGoWithoutDedupe() throws IOException {
    append(TestChange.insert(table, 1), TestChange.insert(table, 1));

    RunSummary summary =
        load(
                "sinks: [{redis: {url: '${REDIS}'}}, {redis: {url: '${REDIS}', target: 'b-{table}'}, name: all, dedupe: false}]",
                "",
                redis.url())
            .run()
            .block();

    assertThat(summary.sink("redis").replayed()).isOne();
    assertThat(summary.sink("all").replayed()).isZero();
  }
}
