package io.cdcsink.iceberg;

import static io.cdcsink.testkit.TestChange.delete;
import static io.cdcsink.testkit.TestChange.insert;
import static io.cdcsink.testkit.TestChange.update;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.cdcsink.CdcPipeline;
import io.cdcsink.RunningPipeline;
import io.cdcsink.change.Row;
import io.cdcsink.failure.SetupException;
import io.cdcsink.format.Formats;
import io.cdcsink.format.VersionSource;
import io.cdcsink.iceberg.internal.catalog.FolderCatalog;
import io.cdcsink.iceberg.internal.column.HistoryColumns;
import io.cdcsink.operations.Verify;
import io.cdcsink.sink.Batch;
import io.cdcsink.sink.Delivery;
import io.cdcsink.sink.Outcome;
import io.cdcsink.sink.Sink;
import io.cdcsink.source.FileSource;
import io.cdcsink.testkit.MemorySink;
import io.cdcsink.testkit.MemorySource;
import io.cdcsink.testkit.TestChange;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CommitsTest {
  @TempDir Path folder;
  private Histories histories;

  @BeforeEach
  void useFolder() {
    histories = new Histories(folder);
  }

  @Test
  void waitsToCommitWithoutHoldingUpAnotherSinkAndCommitsAtAStop() {
    MemorySource source = MemorySource.unbounded();
    MemorySink other = MemorySink.named("other");
    Sink sink = histories.sink().commitInterval(Duration.ofHours(1)).build();
    try (RunningPipeline running =
        CdcPipeline.from(source)
            .delivery(Delivery.defaults().withBuffer(10, 1 << 20))
            .to(sink, other)
            .start()) {
      IntStream.range(0, 3_000).forEach(id -> source.add(insert("t", id)));
      await().atMost(Duration.ofMinutes(1)).until(() -> other.rows("t").size() == 3_000);

      assertThat(running.health().isUp()).isTrue();
      assertThat(source.committed()).isLessThanOrEqualTo(0);
      assertThat(histories.liveFiles("t")).isEmpty();
    }

    assertThat(source.committed()).isEqualTo(3_000);
    assertThat(histories.liveFiles("t")).hasSize(1);
    assertThat(histories.count("t")).isEqualTo(3_000);
  }

  @Test
  void keepsMetadataBoundedAndStillKnowsOldChanges() throws IOException {
    histories.deliver(insert("t", 0));
    histories
        .table("t")
        .updateProperties()
        .set(TableProperties.MIN_SNAPSHOTS_TO_KEEP, "2")
        .set(TableProperties.METADATA_PREVIOUS_VERSIONS_MAX, "2")
        .set(TableProperties.MANIFEST_MIN_MERGE_COUNT, "2")
        .commit();
    Sink sink = histories.sink().build();
    sink.open().block();
    for (int id = 1; id <= 32; id++) {
      sink.write(new Batch(List.of(insert("t", id).toChange()))).block();
    }
    List<Outcome> outcomes =
        sink.write(new Batch(List.of(insert("t", 0).toChange(), insert("t", 99).toChange())))
            .block();
    sink.close().block();

    assertThat(outcomes).containsExactly(Outcome.replayed(), Outcome.applied());
    assertThat(histories.count("t")).isEqualTo(34);
    assertThat(histories.table("t").snapshots()).hasSizeLessThan(12);
    try (Stream<Path> files = Files.list(histories.folderOf("t").resolve("metadata"))) {
      assertThat(files).hasSizeLessThan(20);
    }
  }

  @Test
  void refillsAHistoryThatWasRolledBack() {
    MemorySource source = MemorySource.of(insert("t", 1), insert("u", 1));
    Runnable run = () -> CdcPipeline.from(source).to(histories.sink().build()).run().block();
    run.run();
    long first = histories.table("t").currentSnapshot().snapshotId();
    source.add(insert("t", 2).at(2));
    run.run();
    histories.table("t").manageSnapshots().rollbackTo(first).commit();
    source.add(insert("t", 3).at(3));
    run.run();

    assertThat(histories.count("t")).isEqualTo(3);
    assertThat(histories.count("u")).isOne();
  }

  @Test
  void stopsAtALogThatStartsOverWithinOneCommit() {
    Instant restore = Instant.parse("2026-03-01T00:00:00Z");
    TestChange old = update("t", 1).at(900).sourceTime(restore.minusSeconds(3600));

    assertThatThrownBy(() -> histories.deliver(old, update("t", 1).at(5).sourceTime(restore)))
        .isInstanceOf(SetupException.class)
        .hasMessageContaining("started over");
    assertThat(histories.count("t")).isZero();
  }

  @Test
  void tellsRecordsWithNoPositionFromTheirReplays() throws IOException {
    String line = "{\"op\":\"u\",\"table\":\"t\",\"after\":{\"id\":1,\"n\":%d}}\n";
    Path file =
        Files.writeString(
            folder.resolve("in.jsonl"), line.formatted(1) + line.formatted(2) + line.formatted(1));
    Runnable run =
        () ->
            CdcPipeline.from(FileSource.of(file))
                .format(Formats.debezium().versionFrom(VersionSource.offset()))
                .key("t", "id")
                .to(histories.sink().build())
                .run()
                .block();
    run.run();
    run.run();

    assertThat(histories.count("t")).isEqualTo(3);
    assertThat(histories.current("t")).containsExactly(Row.fromJson("{\"id\":1,\"n\":1}"));
  }

  @Test
  void verifyFindsAndMendsMissingAndExtraRows() throws IOException {
    List<String> lines =
        Stream.of(
                insert("t", 1).with("n", 1),
                insert("t", 2).with("n", 2),
                insert("t", 3).with("n", 3),
                delete("t", 4).at(2))
            .map(change -> new String(change.toRecord().value(), UTF_8))
            .toList();
    histories.deliver(
        insert("t", 1).with("n", 1), insert("t", 2).with("n", 22), insert("t", 4), insert("t", 5));
    Verify verify =
        Verify.of(
            CdcPipeline.from(FileSource.of(Files.write(folder.resolve("in.jsonl"), lines)))
                .key("t", "id")
                .to(histories.sink().build()));

    var report = verify.run().copies().get("iceberg");
    assertThat(List.of(report.missing(), report.different(), report.extra()))
        .containsExactly(1L, 1L, 2L);
    verify.repair().removeExtra().run();
    assertThat(verify.run().isClean()).isTrue();
    assertThat(histories.current("t"))
        .extracting(row -> row.text("n"))
        .containsExactlyInAnyOrder("1", "2", "3");
  }

  @Test
  void refusesATableThatIsNotAHistory() {
    new FolderCatalog(folder).createTable(TableIdentifier.of("cdc", "t"), HistoryColumns.SCHEMA);

    assertThatThrownBy(() -> histories.deliver(insert("t", 1)))
        .isInstanceOf(SetupException.class)
        .hasMessageContaining("was not made by cdcsink");
  }
}
