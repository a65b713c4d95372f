package io.cdcsink.elasticsearch;

import static io.cdcsink.elasticsearch.Deliveries.deadLettersOf;
import static io.cdcsink.elasticsearch.Deliveries.deliver;
import static io.cdcsink.testkit.TestChange.delete;
import static io.cdcsink.testkit.TestChange.update;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import co.elastic.clients.elasticsearch.ElasticsearchAsyncClient;
import co.elastic.clients.json.jackson.JacksonJsonpMapper;
import co.elastic.clients.transport.rest_client.RestClientTransport;
import io.cdcsink.CdcPipeline;
import io.cdcsink.RunningPipeline;
import io.cdcsink.change.Change;
import io.cdcsink.change.Json;
import io.cdcsink.change.Row;
import io.cdcsink.deadletter.DeadLetter;
import io.cdcsink.failure.SetupException;
import io.cdcsink.sink.Batch;
import io.cdcsink.sink.Delivery;
import io.cdcsink.sink.Outcome;
import io.cdcsink.sink.Sink;
import io.cdcsink.source.SourceRecord;
import io.cdcsink.testkit.MemorySource;
import io.cdcsink.testkit.TestChange;
import io.cdcsink.testkit.server.ElasticsearchServer;
import java.io.IOException;
import java.math.BigDecimal;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.http.HttpHost;
import org.elasticsearch.client.RestClient;
import org.junit.jupiter.api.Test;

class ElasticsearchSinkTest {
  private static final ElasticsearchServer server = ElasticsearchServer.shared();

  private final String table = Deliveries.newName();

  private static ElasticsearchSink.Builder sink() {
    return ElasticsearchSink.builder(server.url());
  }

  @Test
  void aDeletedRowStaysDeletedAfterElasticsearchHasForgottenTheDelete() {
    server.call("PUT", "/" + table, "{\"settings\":{\"gc_deletes\":\"0s\"}}");
    deliver(sink(), update(table, 1).at(8), update(table, 2).at(8));
    deliver(sink(), delete(table, 1).at(9), delete(table, 2).at(9));
    await()
        .until(
            () ->
                server
                        .request(
                            "PUT", "/" + table + "/_doc/2?version=1&version_type=external", "{}")
                        .status()
                    == 201);

    assertThat(deliver(sink(), update(table, 1).at(8)).stale()).isOne();
    assertThat(server.rows(table)).containsOnlyKeys("2");
  }

  @Test
  void guardsSurviveAReindexAndAnAliasSwap() {
    server.call("PUT", "/" + table + "-v1", "{\"aliases\":{\"" + table + "\":{}}}");
    deliver(sink(), update(table, 1).at(9).with("n", 9), update(table, 2).at(7));
    deliver(sink(), delete(table, 2).at(9));
    Object source = server.call("GET", "/" + table + "/_doc/1", "").get("_source");
    server.call("PUT", "/" + table + "-v2/_doc/1", Json.of(source).text());
    server.call(
        "POST",
        "/_aliases",
        "{\"actions\":[{\"remove_index\":{\"index\":\"%1$s-v1\"}},{\"add\":{\"index\":\"%1$s-v2\",\"alias\":\"%1$s\"}}]}"
            .formatted(table));

    deliver(sink(), update(table, 1).at(8).with("n", 8), update(table, 2).at(8));

    assertThat(server.rows(table)).isEqualTo(Map.of("1", Row.fromJson("{\"id\":1,\"n\":9}")));
  }

  @Test
  void worksWithAStrictMappingAndReplacesDocumentsThatItDidNotWrite() {
    server.call(
        "PUT",
        "/" + table,
        "{\"mappings\":{\"dynamic\":\"strict\",\"properties\":{\"id\":{\"type\":\"long\"}}}}");
    server.call("PUT", "/" + table + "/_doc/1", "{\"id\":-1}");

    List<DeadLetter> letters =
        deadLettersOf(sink(), update(table, 1), update(table, 2).with("extra", "x"));

    assertThat(server.rows(table)).isEqualTo(Map.of("1", Row.fromJson("{\"id\":1}")));
    assertThat(letters)
        .singleElement()
        .extracting(DeadLetter::reason)
        .asString()
        .contains("column extra", "strict mapping");
  }

  @Test
  void aRejectedDocumentIsOneDeadLetterWhoseReasonHoldsNoContents() {
    server.call("PUT", "/" + table, "{\"mappings\":{\"properties\":{\"n\":{\"type\":\"long\"}}}}");

    List<DeadLetter> letters =
        deadLettersOf(
            sink(),
            update(table, 1).with("n", 1),
            update(table, 2).with("n", "s3cret"),
            update(table, 3).with("n", 3));

    assertThat(server.rows(table)).containsOnlyKeys("1", "3");
    assertThat(letters).hasSize(1);
    assertThat(letters.get(0).reason()).contains("400", "column n").doesNotContain("s3cret");
    assertThat(letters.get(0).detail()).contains("s3cret");
  }

  @Test
  void aKeyThatCannotBeAnIdGetsADigest() {
    String longest = "é".repeat(256);
    deliver(
        sink(),
        update(table, ""),
        update(table, longest),
        update(table, longest + "a"),
        update(table, longest + "b"));
    deliver(sink(), delete(table, longest + "a").at(2));

    Map<String, Row> rows = server.rows(table);
    assertThat(rows)
        .containsKeys(
            longest, "sha256-e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855");
    assertThat(rows.values())
        .extracting(row -> row.get("id"))
        .containsExactlyInAnyOrder("", longest, longest + "b");
  }

  @Test
  void aTableWhoseNameCannotBeAnIndexsGetsAMendedOne() {
    deliver(sink(), update("_" + table, 1), update(table + " Order,*#s", 2));

    assertThat(server.rows("table-_" + table)).containsOnlyKeys("1");
    assertThat(server.rows(table + "-order---s")).containsOnlyKeys("2");
    assertThatThrownBy(() -> deliver(sink(), update(table + "A", 1), update(table + "a", 2)))
        .hasMessageContaining("overwrite each other");
  }

  @Test
  void aPartialChangeRemovesADroppedColumnButNotTheOnlyCopyOfARenamedOne() {
    deliver(
        sink(),
        update(table, 1).with("dropped", "x").with("body", "large"),
        update(table, 2).with("old_name", "large"));

    deliver(
        sink(),
        update(table, 1).at(2).with("body", TestChange.UNCHANGED),
        update(table, 2).at(2).with("new_name", TestChange.UNCHANGED));

    assertThat(server.rows(table).values())
        .containsExactly(
            Row.fromJson("{\"id\":1,\"body\":\"large\"}"),
            Row.fromJson("{\"id\":2,\"old_name\":\"large\"}"));
  }

  @Test
  void jsonOfVaryingShapeCanBeKeptUnindexedInTheUsersIndex() {
    server.call("PUT", "/" + table, "");
    server.call("PUT", "/" + table + "-indexed", "");
    TestChange[] changes = {
      update(table, 1).with("attrs", Map.of("a", 1)),
      update(table, 2).with("attrs", "text"),
      update(table, 3).with("attrs", Map.of("a", Map.of("b", 1)))
    };
    assertThat(deadLettersOf(sink().target(table + "-indexed"), changes))
        .hasSize(2)
        .allMatch(
            letter ->
                letter.reason().contains("column attrs") && letter.reason().contains("unindexed"));

    assertThat(deadLettersOf(sink().unindexed(table, "attrs"), changes)).isEmpty();
    assertThat(server.rows(table)).hasSize(3);
  }

  @Test
  void textStaysTextInBulkBodiesAndUrls() {
    String id = "a\"}}\n{\"delete\":{\"_id\":\"b/../?#% é";
    var prettyPrinted =
        SourceRecord.of(
            "t",
            "{\"id\":\"b\"}",
            "{\"op\":\"c\",\"table\":\"%s\",\"version\":1,\"after\":{\r\n \"id\": \"b\"\n}}"
                .formatted(table));
    var emptyRow =
        SourceRecord.of(
            "t",
            "c",
            "{\"op\":\"c\",\"table\":\"%s\",\"version\":1,\"after\":{ }}".formatted(table));
    CdcPipeline.from(MemorySource.of(List.of(prettyPrinted, emptyRow)))
        .to(sink().build())
        .run()
        .block();

    List<DeadLetter> letters =
        deadLettersOf(
            sink().target((source, key) -> key.id().equals(id) ? table : key.id()),
            update(table, id),
            update(table, "*"),
            update(table, table + ",other"),
            update(table, "cdcsink-tombstones"));

    assertThat(server.rows(table)).containsOnlyKeys(id, "b", "c");
    assertThat(letters).hasSize(3).allMatch(letter -> letter.reason().contains("index name"));
  }

  @Test
  void indexIdAndRoutingCanBeChosen() {
    server.call(
        "PUT",
        "/eu-" + table,
        "{\"settings\":{\"number_of_shards\":3},\"mappings\":{\"_routing\":{\"required\":true}}}");
    Row key = Row.empty().with("tenant", "a:b").with("n", 1);
    TestChange change = update(table, 0).schema("EU").key(key);
    var routed = sink().target("{schema}-{table}").id("x:{id}").routing("{key.tenant}");
    assertThatThrownBy(() -> deliver(sink().target("{schema}-{table}"), change))
        .hasMessageContaining("requires routing");

    deliver(routed, change);
    assertThat(
            server
                .call("GET", "/eu-" + table + "/_doc/x:a%5C:b:1?routing=a:b", "")
                .text("_routing"))
        .isEqualTo("a:b");
    deliver(routed, TestChange.truncate(table).schema("EU").at(2));
    assertThat(server.rows("eu-" + table)).isEmpty();
  }

  @Test
  void twoTablesShareAnIndexOnlyWithIdsThatKeepThemApart() {
    TestChange[] changes = {update(table, 1).schema("a"), update(table, 1).schema("b")};
    assertThatThrownBy(() -> deliver(sink().target(table + "-clash"), changes))
        .isInstanceOf(SetupException.class)
        .hasMessageContaining("overwrite each other");

    deliver(sink().id("{schema}:{id}"), changes);

    assertThat(server.rows(table)).containsOnlyKeys("a:1", "b:1");
  }

  @Test
  void aTruncateNeverRemovesAnotherTablesRows() {
    var shared = sink().id("{schema}:{id}");
    TestChange truncate = TestChange.truncate(table).schema("b").at(5);
    assertThatThrownBy(
            () ->
                deliver(
                    shared, update(table, 1).schema("a"), update(table, 1).schema("b"), truncate))
        .hasMessageContaining("no target to itself");

    // A process that has not seen the other table cannot know to stop.
    deliver(shared, truncate);
    deliver(shared, update(table, 2).schema("a"));

    assertThat(server.rows(table)).containsOnlyKeys("a:1", "a:2");
  }

  @Test
  void refusesTargetsThatDefeatTheGuard() {
    server.call(
        "PUT", "/" + table + "-1", "{\"aliases\":{\"" + table + "\":{\"is_write_index\":true}}}");
    server.call("PUT", "/" + table + "-2", "{\"aliases\":{\"" + table + "\":{}}}");
    server.call(
        "PUT", "/" + table + "-bare", "{\"mappings\":{\"_source\":{\"includes\":[\"id\"]}}}");
    server.call(
        "PUT",
        "/_index_template/" + table,
        "{\"index_patterns\":[\"" + table + "-stream\"],\"data_stream\":{}}");

    assertThatThrownBy(() -> deliver(sink(), update(table, 1)))
        .hasMessageContaining("spans several indices");
    assertThatThrownBy(() -> deliver(sink(), update(table + "-bare", 1)))
        .hasMessageContaining("out of _source");
    assertThatThrownBy(() -> deliver(sink(), update(table + "-stream", 1)))
        .hasMessageContaining("data stream");
  }

  @Test
  void aNamesakeInAnotherRunStopsUnlessItWasRenamed() {
    deliver(sink(), update(table, 1), update(table, 2), delete(table, 3));
    TestChange namesake = update(table, 1).schema("audit").at(5);

    for (TestChange rival : List.of(namesake, update(table.toUpperCase(Locale.ROOT), 3))) {
      assertThatThrownBy(() -> deliver(sink(), rival)).hasMessageContaining("overwrite each other");
    }

    var renamed =
        sink()
            .renamed(
                update(table, 1).toChange().table().toString(),
                namesake.toChange().table().toString());
    deliver(renamed, namesake);
    deliver(renamed, TestChange.truncate(table).schema("audit").at(6));
    assertThat(server.rows(table)).isEmpty();
  }

  @Test
  void refusesOnlyThePartialChangeThatWouldLoseAFieldThatIsNotInSource() {
    server.call("PUT", "/" + table, "{\"mappings\":{\"_source\":{\"excludes\":[\"body\"]}}}");
    deliver(sink(), update(table, 1).at(1).with("body", "a").with("name", "n"));
    deliver(sink(), update(table, 1).at(2).with("body", "b").with("name", TestChange.UNCHANGED));

    assertThatThrownBy(
            () -> deliver(sink(), update(table, 1).at(3).with("body", TestChange.UNCHANGED)))
        .isInstanceOf(SetupException.class)
        .hasMessageContaining("leaves [body] out of _source");
  }

  @Test
  void refusesAGuardOfANewerFormat() {
    server.call("PUT", "/" + table + "/_doc/1", "{\"_cdc\":{\"format\":2}}");

    assertThatThrownBy(() -> deliver(sink(), update(table, 1)))
        .isInstanceOf(SetupException.class)
        .hasMessageContaining("format 2");
  }

  @Test
  void waitsOutAWriteBlockAndRecreatesADeletedIndex() {
    server.call("PUT", "/" + table, "{\"settings\":{\"blocks.write\":true}}");
    MemorySource source = MemorySource.unbounded().add(update(table, 1));
    try (RunningPipeline run = CdcPipeline.from(source).to(sink().build()).start()) {
      await().until(() -> run.health().reason().contains("cluster_block_exception"));
      server.call("PUT", "/" + table + "/_settings", "{\"blocks.write\":false}");
      await().until(() -> source.committed() == 1 && run.health().isUp());

      server.call("DELETE", "/" + table, "");
      source.add(update(table, 2));
      await().until(() -> source.committed() == 2);
    }
    assertThat(server.rows(table)).containsOnlyKeys("1", "2");
  }

  @Test
  void purgesItsOwnOldTombstonesWhenAsked() {
    deliver(sink(), delete(table, 1).at(9), delete(table + "-other", 1).at(9));
    MemorySource source = MemorySource.unbounded().add(update(table, 2));

    RunningPipeline run =
        CdcPipeline.from(source)
            .to(sink().tombstoneRetention(Duration.ofMillis(200)).build())
            .start();
    try (run) {
      await().until(() -> tombstonesOf(table) == 0);
    }

    assertThat(tombstonesOf(table + "-other")).isOne();
  }

  private static long tombstonesOf(String target) {
    return server.rows("cdcsink-tombstones").values().stream()
        .filter(row -> target.equals(row.get("target")))
        .count();
  }

  @Test
  void aPartialChangeKeepsEveryDigitOfTheStoredRow() {
    var exact = new BigDecimal("12345678901234567890.010");
    deliver(sink(), update(table, 1).at(1).with("n", exact));
    deliver(sink(), update(table, 1).at(2).with("n", TestChange.UNCHANGED).with("other", 1));

    assertThat(server.rows(table).get("1").get("n")).isEqualTo(exact);
  }

  @Test
  void aRunOfNewKeysRevivesNoDeletedRowAndUndoesNoUpdate() {
    deliver(sink(), update(table, "kept").at(9).with("n", 9), delete(table, "gone").at(9));
    server.call("PUT", "/" + table + "/_settings", "{\"index.gc_deletes\":\"-1\"}");
    Sink sink = sink().build();
    sink.open().block();
    try {
      sink.write(new Batch(List.of(update(table, "new").at(1).toChange()))).block();
      List<Change> stale =
          List.of(
              update(table, "kept").at(2).with("n", 2).toChange(),
              update(table, "gone").at(2).toChange());

      assertThat(sink.write(new Batch(stale)).block())
          .hasSize(2)
          .hasOnlyElementsOfType(Outcome.Stale.class);
    } finally {
      sink.close().block();
    }
    assertThat(server.rows(table)).containsOnlyKeys("kept", "new");
    assertThat(server.rows(table).get("kept").get("n")).isEqualTo(9L);
  }

  @Test
  void laterRowsOfABatchOfRawRecordsWidenItsFields() {
    List<SourceRecord> records =
        Stream.of(
                "1,\"n\":null,\"s\":\"a\"",
                "2,\"n\":1,\"s\":\"b\"",
                "3,\"n\":9007199254740993,\"s\":7",
                "4,\"n\":9007199254740992,\"s\":true")
            .map(
                row ->
                    SourceRecord.of(
                        "t",
                        row.substring(0, 1),
                        "{\"op\":\"c\",\"table\":\"%s\",\"version\":1,\"after\":{\"id\":%s}}"
                            .formatted(table, row)))
            .toList();
    // One lane keeps the rows in order, and the first value decides a field's own type.
    CdcPipeline.from(MemorySource.of(records))
        .delivery(Delivery.defaults().withLanes(1))
        .to(sink().pipeline(emptyPipeline()).build())
        .run()
        .block();

    assertThat(server.rows(table)).hasSize(4);
    for (String query : List.of("n:9007199254740993", "s.number:7", "s.boolean:true")) {
      assertThat(server.call("GET", "/" + table + "/_count?q=" + query, "").get("count"))
          .as(query)
          .isEqualTo(1L);
    }
  }

  private String emptyPipeline() {
    server.call("PUT", "/_ingest/pipeline/" + table, "{\"processors\":[]}");
    return table;
  }

  @Test
  void usesTheUsersOwnClientAndLeavesItOpen() throws Exception {
    try (var transport =
        new RestClientTransport(
            RestClient.builder(HttpHost.create(server.url())).build(), new JacksonJsonpMapper())) {
      var client = new ElasticsearchAsyncClient(transport);

      deliver(ElasticsearchSink.builder(client), update(table, 1));

      assertThat(client.exists(request -> request.index(table).id("1")).get().value()).isTrue();
    }
  }

  @Test
  void namesAWrongAddressWithoutItsPassword() throws IOException {
    int closedPort;
    try (var socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      closedPort = socket.getLocalPort();
    }

    assertThatThrownBy(
            () ->
                deliver(
                    ElasticsearchSink.builder("http://me:s3cret@127.0.0.1:" + closedPort),
                    update(table, 1)))
        .isInstanceOf(SetupException.class)
        .hasMessageContainingAll("127.0.0.1:" + closedPort, "does not answer")
        .hasMessageNotContaining("s3cret");
    assertThatThrownBy(() -> ElasticsearchSink.builder("me:s3cret@localhost:9200"))
        .hasMessageContaining("must look like")
        .hasMessageNotContaining("s3cret");
  }
}
