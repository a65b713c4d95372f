package io.cdcsink.kafka.sink;

import static io.cdcsink.kafka.sink.Broker.deliver;
import static io.cdcsink.testkit.TestChange.UNCHANGED;
import static io.cdcsink.testkit.TestChange.update;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cdcsink.change.Row;
import io.cdcsink.sink.Batch;
import io.cdcsink.sink.Copy;
import io.cdcsink.sink.Outcome;
import io.cdcsink.sink.Sink;
import io.cdcsink.testkit.TestChange;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.AlterConfigOp.OpType;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A sink that needs rows which it has sent itself, and of which it has kept only the versions. */
class ReadBackTest {
  private static final Broker kafka = Broker.SHARED;
  private static final int ROWS = 2_500;
  private final String table = Broker.newName();
  private final Sink sink = KafkaSink.builder(kafka.servers()).partitions(1).build();

  private TestChange row(int id, long version, Object body) {
    return update(table, id).at(version).with("body", body).with("n", version);
  }

  private List<Outcome> write(Stream<TestChange> changes) {
    return sink.write(new Batch(changes.map(TestChange::toChange).toList())).block();
  }

  /** Row 0 was also sent by an earlier run, and the first rows are sent twice. */
  @BeforeEach
  void sendRows() {
    deliver(KafkaSink.builder(kafka.servers()).partitions(1).build(), row(0, 1, "x".repeat(999)));
    sink.open().block();
    write(IntStream.range(0, 10).mapToObj(id -> row(id, 2, "old")));
    write(IntStream.range(0, ROWS).mapToObj(id -> row(id, 5, "body " + id)));
  }

  @AfterEach
  void close() {
    sink.close().block();
  }

  @Test
  void partialChangesAreMergedIntoEachKeysLastRow() {
    write(IntStream.range(0, ROWS).mapToObj(id -> row(ROWS - 1 - id, 6, UNCHANGED)));

    Map<String, Row> rows = kafka.rows(table);
    assertThat(rows).hasSize(ROWS);
    rows.forEach(
        (id, row) ->
            assertThat(row.toMap()).containsEntry("body", "body " + id).containsEntry("n", 6L));
  }

  @Test
  void aStaleChangeIsRefusedAndAReplayAddsNoRecord() {
    int records = kafka.records(table).size();

    List<Outcome> outcomes = write(Stream.of(row(1, 4, "stale"), row(2_400, 5, "body 2400")));

    assertThat(outcomes).hasExactlyElementsOfTypes(Outcome.Stale.class, Outcome.Applied.class);
    assertThat(kafka.records(table)).hasSize(records);
  }

  @Test
  void rowsThatHaveExpiredAreNotListed() throws Exception {
    try (Admin admin = kafka.server().admin()) {
      var topic = new ConfigResource(ConfigResource.Type.TOPIC, table);
      var expiring = new AlterConfigOp(new ConfigEntry("cleanup.policy", "delete"), OpType.SET);
      admin.incrementalAlterConfigs(Map.of(topic, List.of(expiring))).all().get();
      var beforeLast = RecordsToDelete.beforeOffset(lastOffset());
      // The log hears of its new policy a little later.
      await()
          .atMost(Duration.ofMinutes(1))
          .ignoreExceptions()
          .untilAsserted(
              () ->
                  admin
                      .deleteRecords(Map.of(new TopicPartition(table, 0), beforeLast))
                      .all()
                      .get());
    }

    assertThat(scan()).hasSize(1);
  }

  private long lastOffset() {
    return kafka.records(table).stream().mapToLong(ConsumerRecord::offset).max().orElseThrow();
  }

  private List<Copy.Entry> scan() {
    return sink.copy().scan(table, Set.of(row(0, 1, "").toChange().table())).collectList().block();
  }

  @Test
  void aScanListsEachRowOnce() {
    assertThat(scan()).extracting(Copy.Entry::id).doesNotHaveDuplicates().hasSize(ROWS);
  }
}
