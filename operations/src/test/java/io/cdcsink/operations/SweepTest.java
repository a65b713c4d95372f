package io.cdcsink.operations;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.cdcsink.CdcPipeline;
import io.cdcsink.change.Json;
import io.cdcsink.postgres.PostgresSink;
import io.cdcsink.redis.RedisSink;
import io.cdcsink.sink.Sink;
import io.cdcsink.source.FileSource;
import io.cdcsink.stores.FileCheckpoints;
import io.cdcsink.testkit.server.PostgresDatabase;
import io.cdcsink.testkit.server.PostgresServer;
import io.cdcsink.testkit.server.RedisServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Logs with a second snapshot, and without the deletes from before that snapshot. */
class SweepTest {
  private static final Pattern CUSTOMER_DELETE =
      Pattern.compile("^\\{\"topic\":\"[\\w.]*customers\".*(\"value\":null|\"op\\\\\":\\\\\"d)");

  private final PostgresDatabase copy = newCopy();
  private final List<String> lines = new ArrayList<>();
  @TempDir Path folder;

  private static PostgresDatabase newCopy() {
    PostgresDatabase database = PostgresServer.shared().newDatabase();
    database.execute("CREATE TABLE items (id int PRIMARY KEY, n int)");
    return database;
  }

  private void log(String op, int id, int lsn, String snapshot) {
    String value =
        """
        {"after":{"id":%d,"n":%d},"op":"%s","source":{"connector":"postgresql","name":"shop","db":"shop",\
        "schema":"public","table":"items","lsn":%d,"ts_ms":1000,"snapshot":"%s"}}"""
            .formatted(id, lsn, op, lsn, snapshot);
    lines.add(
        Json.of(Map.of("topic", "shop.public.items", "key", "{\"id\":" + id + "}", "value", value))
            .text());
  }

  private void snapshot(int lsn, int... ids) {
    for (int i = 0; i < ids.length; i++) {
      log("r", ids[i], lsn, i == ids.length - 1 ? "last" : i == 0 ? "first" : "true");
    }
  }

  private CdcPipeline.Builder from() throws IOException {
    return CdcPipeline.from(FileSource.of(Files.write(folder.resolve("log.jsonl"), lines)));
  }

  private static Sink sink(PostgresDatabase database, String name) {
    return PostgresSink.builder(database.url()).name(name).build();
  }

  private CdcPipeline pipeline() throws IOException {
    return from().to(sink(copy, "pg"));
  }

  private static Set<String> ids(PostgresDatabase database) {
    return database.rows("items", List.of("id")).keySet();
  }

  @Test
  void sweptRowsStayAwayFromReplaysRebuildsAndNewSinks() throws IOException {
    snapshot(10, 1, 2, 3);
    log("c", 4, 20, "false");
    snapshot(30, 1, 3);
    log("c", 5, 40, "false");
    pipeline().run().block();

    assertThat(Sweep.of(pipeline()).list().tables().values())
        .singleElement()
        .satisfies(found -> assertThat(found.keys()).containsExactly("2", "4"));
    assertThat(ids(copy)).hasSize(5);
    assertThat(Sweep.of(pipeline()).remove().rows()).isEqualTo(2);
    assertThat(Sweep.of(pipeline()).list().rows()).isZero();
    assertThat(Verify.of(pipeline()).run().isClean()).isTrue();

    Rebuild.of(pipeline(), "pg", "items_v2").run();
    PostgresDatabase added = newCopy();
    from().to(sink(copy, "pg"), sink(added, "added")).run().block();
    assertThat(ids(copy)).containsExactlyInAnyOrder("1", "3", "5");
    assertThat(ids(added)).isEqualTo(ids(copy));

    log("c", 2, 50, "false");
    pipeline().run().block();
    assertThat(ids(copy)).contains("2");
    assertThat(Verify.of(from().to(sink(added, "added"))).run().copies().get("added").missing())
        .isOne();
  }

  @Test
  void theCheckpointStoreRemembersASweepThatNoSinkDoes() throws IOException {
    snapshot(10, 1, 2);
    snapshot(30, 1);
    Path store = folder.resolve("checkpoints.json");
    from().checkpoints(FileCheckpoints.of(store)).to(sink(copy, "pg")).run().block();
    Sweep.of(from().checkpoints(FileCheckpoints.of(store)).to(sink(copy, "pg"))).remove();

    PostgresDatabase other = newCopy();
    from().checkpoints(FileCheckpoints.of(store)).to(sink(other, "pg")).run().block();

    assertThat(ids(other)).containsExactly("1");
  }

  @Test
  void filteredRowsAndUnfinishedOrIncrementalSnapshotsMakeNoGhosts() throws IOException {
    snapshot(10, 1, 2, 3);
    snapshot(20, 1, 2, 3);
    log("r", 1, 30, "incremental");
    log("r", 1, 40, "first");
    CdcPipeline pipeline =
        from()
            .filter(change -> change.after() == null || !change.row().get("n").equals(20L))
            .to(sink(copy, "pg"));
    pipeline.run().block();

    Sweep.Report report = Sweep.of(pipeline).remove();

    assertThat(report.rows()).isZero();
    assertThat(report.caveats()).singleElement().asString().contains("has no end in the log");
    assertThat(ids(copy)).hasSize(3);
  }

  @Test
  void aRowWhoseRecordsHaveExpiredIsFoundInTheCopy() throws IOException {
    snapshot(10, 1, 2);
    pipeline().run().block();
    copy.execute("INSERT INTO items VALUES (9, 0)");
    lines.clear();
    snapshot(30, 1);
    pipeline().run().block();

    assertThat(Sweep.of(pipeline()).remove().rows()).isOne();
    assertThat(ids(copy)).containsExactlyInAnyOrder("1", "9");
  }

  @ParameterizedTest
  @ValueSource(strings = {"pg-restart", "mysql-shop", "pg-blocking-snapshot"})
  void aRealStreamEqualsItsSourceOnceItsLostDeletesAreSwept(String name) throws IOException {
    Path capture = Path.of("../proof/captures", name, "records.jsonl.gz");
    String prefix = UUID.randomUUID() + ":";
    Function<Path, CdcPipeline> pipeline =
        file ->
            CdcPipeline.from(FileSource.of(file))
                .to(
                    RedisSink.builder(RedisServer.shared().url())
                        .target(prefix + file.getFileName() + ":{table}")
                        .build());
    pipeline.apply(capture).run().block();
    assertThat(Sweep.of(pipeline.apply(capture)).list().rows()).isZero();

    List<String> all;
    try (var in = new GZIPInputStream(Files.newInputStream(capture))) {
      all = new String(in.readAllBytes(), UTF_8).lines().toList();
    }
    int lastSnapshot =
        IntStream.range(0, all.size())
            .filter(i -> all.get(i).contains("\\\"snapshot\\\":\\\"first\\\""))
            .max()
            .orElseThrow();
    Path lossy =
        Files.write(
            folder.resolve(name + ".jsonl"),
            IntStream.range(0, all.size())
                .filter(i -> i > lastSnapshot || !CUSTOMER_DELETE.matcher(all.get(i)).find())
                .mapToObj(all::get)
                .toList());
    pipeline.apply(lossy).run().block();

    Sweep.Report report = Sweep.of(pipeline.apply(lossy)).remove();
    assertThat(report.rows()).as("%s", report).isPositive();
    assertThat(RedisServer.shared().rows(prefix + lossy.getFileName() + ":customers"))
        .isNotEmpty()
        .isEqualTo(RedisServer.shared().rows(prefix + capture.getFileName() + ":customers"));
    assertThat(Verify.of(pipeline.apply(lossy)).run().isClean()).isTrue();

    // Another unnamed pipeline on the same server keeps the rows of its own log.
    Path other = Files.copy(lossy, folder.resolve("other.jsonl"));
    pipeline.apply(other).run().block();
    assertThat(RedisServer.shared().rows(prefix + "other.jsonl:customers"))
        .hasSizeGreaterThan(
            RedisServer.shared().rows(prefix + lossy.getFileName() + ":customers").size());
  }
}
