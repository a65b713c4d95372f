package io.cdcsink.kafka.sink;

import static org.assertj.core.api.Assertions.assertThat;

import io.cdcsink.CdcPipeline;
import io.cdcsink.operations.Backfill;
import io.cdcsink.operations.DeadLetters;
import io.cdcsink.operations.Verify;
import io.cdcsink.pipelinefile.PipelineFile;
import io.cdcsink.source.SourceRecord;
import io.cdcsink.testkit.server.PostgresDatabase;
import io.cdcsink.testkit.server.PostgresServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The operators' tools, on a pipeline file. */
class ToolsCheck {
  private static final Broker kafka = Broker.SHARED;
  private final String table = Broker.newName();
  private final String topic = "published.public." + table;
  @TempDir Path folder;

  @Test
  void aBackfillPublishesTheRowsThatTheLogLacks() throws IOException {
    PostgresDatabase database = PostgresServer.shared().newDatabase();
    database.execute(
        "CREATE TABLE %s (id bigint PRIMARY KEY, n text); INSERT INTO %1$s VALUES (1, 'a'), (2, 'b')"
            .formatted(table));
    kafka
        .server()
        .publish(List.of(insert(database.name(), 1, "a"), insert(database.name(), 3, "c")));
    CdcPipeline pipeline = pipeline("", "sourceDatabase: {url: \"%s\"}".formatted(database.url()));
    pipeline.run().block();

    assertThat(Backfill.of(pipeline).run().isComplete()).isTrue();
    Verify.of(pipeline).againstSource().removeExtra().run();

    assertThat(kafka.rows("clean." + table)).containsOnlyKeys("1", "2");
    assertThat(Verify.of(pipeline).againstSource().run().isClean()).isTrue();
  }

  @Test
  void aRedrivePublishesWhatWasTooLarge() throws IOException {
    kafka.server().publish(List.of(insert("shop", 1, "x".repeat(30_000)), insert("shop", 2, "b")));
    String letters = "deadLetters: {file: letters.jsonl}";
    pipeline(", properties: {max.request.size: 20000}", letters).run().block();
    assertThat(kafka.rows("clean." + table)).containsOnlyKeys("2");

    assertThat(DeadLetters.of(pipeline("", letters)).redrive().resolved()).isEqualTo(1);

    assertThat(kafka.rows("clean." + table)).containsOnlyKeys("1", "2");
  }

  private CdcPipeline pipeline(String sinkSettings, String more) throws IOException {
    String yaml =
        """
        name: %2$s
        source:
          kafka: {bootstrapServers: "%1$s", topics: [%2$s], stopAt: end}
        sinks:
          - kafka: {bootstrapServers: "%1$s", target: "clean.{table}"%3$s}
        %4$s
        """
            .formatted(kafka.servers(), topic, sinkSettings, more);
    return PipelineFile.load(Files.writeString(folder.resolve("pipeline.yaml"), yaml));
  }

  private SourceRecord insert(String database, int id, String text) {
    return SourceRecord.of(
        topic,
        "{\"id\":%d}".formatted(id),
        """
        {"after":{"id":%d,"n":"%s"},"op":"c","source":{"connector":"postgresql","name":"shop",\
        "db":"%s","schema":"public","table":"%s","lsn":%1$d,"ts_ms":%d}}"""
            .formatted(id, text, database, table, System.currentTimeMillis()));
  }
}
