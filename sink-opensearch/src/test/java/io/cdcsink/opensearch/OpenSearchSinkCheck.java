package io.cdcsink.opensearch;

import static io.cdcsink.testkit.TestChange.delete;
import static io.cdcsink.testkit.TestChange.update;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdcsink.CdcPipeline;
import io.cdcsink.change.Change;
import io.cdcsink.change.ColumnType;
import io.cdcsink.change.Row;
import io.cdcsink.change.Schema;
import io.cdcsink.change.Table;
import io.cdcsink.failure.SetupException;
import io.cdcsink.operations.Verify;
import io.cdcsink.pipelinefile.PipelineFile;
import io.cdcsink.search.internal.guard.StoredGuards;
import io.cdcsink.search.internal.server.JsonPath;
import io.cdcsink.sink.Batch;
import io.cdcsink.sink.Sink;
import io.cdcsink.testkit.MemorySource;
import io.cdcsink.testkit.TestChange;
import io.cdcsink.testkit.server.OpenSearchServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What differs from Elasticsearch, and ingest pipelines. JSON is written with ` for ". */
class OpenSearchSinkCheck {
  private static final OpenSearchServer server = OpenSearchServer.shared();

  private final String table = "t" + UUID.randomUUID();
  private final Map<String, ColumnType> types = new HashMap<>();

  @Test
  void mapsColumnsByTheirTypesAndKeysByTheirValues() {
    Map.of("total", "decimal(12,2)", "at", "timestamp(6)", "ok", "boolean", "v", "real[]")
        .forEach((column, type) -> types.put(column, ColumnType.parse(type)));

    write(
        sink(),
        "{`total`:1234567.89,`at`:`2026-01-01T00:00:00.000001`,`ok`:true,`json`:{`n`:1,`s`:`2026-01-01`}}",
        "{`total`:1234567.91,`at`:`infinity`,`ok`:false,`v`:[0.5,1],`json`:{`n`:1.5,`s`:`soon`}}");

    assertThat(find("range", "total", "{`gt`:1234567.90}")).containsExactly("2");
    assertThat(find("term", "at.nanos", "`2026-01-01T00:00:00.000001`")).containsExactly("1");
    assertThat(find("term", "at.keyword", "`infinity`")).containsExactly("2");
    assertThat(find("term", "ok", "true")).containsExactly("1");
    assertThat(find("term", "v", "0.5")).containsExactly("2");
    assertThat(find("range", "json.n", "{`gt`:1.2}")).containsExactly("2");
    assertThat(find("match", "json.s", "`soon`")).containsExactly("2");
  }

  @Test
  void stopsBeforeAFractionIsIndexedAsAWholeNumber() {
    types.put("n", ColumnType.parse("integer"));
    write(sink(), "{`n`:1}");
    types.put("n", ColumnType.parse("decimal(5,2)"));

    assertThatThrownBy(() -> write(sink(), "{`n`:1.5}"))
        .isInstanceOf(SetupException.class)
        .hasMessageContainingAll("column n", "maps it as long");
    assertThat(server.rows(table).get("1").get("n")).isEqualTo(1L);
  }

  @Test
  void storesJsonOfAnyShapeAndSearchesItsKeys() {
    write(
        sink(),
        "{`j`:{},`s`:`text`,`n`:1,`b`:true}",
        "{`j`:{`a`:1,`o`:{`x`:`red fox`},`ok`:true,`big`:9007199254740993,`nan`:`NaN`}}",
        "{`j`:{`a`:{`b`:2},`o`:7,`ok`:`maybe`,`big`:1.5,`nan`:0.5},`s`:{`a`:[1]},`n`:{`a`:1},`b`:`no`}",
        "{`j`:3,`s`:[{`a`:1},2],`b`:{`a`:1}}",
        "{`j`:[{`a`:10},`x`,{`a`:`ten`,`o.x`:`blue`}]}",
        "{`j`:{``:1,`.`:2,`a..b`:3,` `:4,`o/x`:5,`p`:1,`p.q`:2,`r.s`:1,`r`:2}}",
        "{`j`:" + "{`d`:".repeat(30) + "1" + "}".repeat(31));

    assertThat(server.rows(table)).hasSize(7);
    assertThat(find("range", "j.a", "{`gt`:9}")).containsExactly("5");
    assertThat(find("match", "j.o.x", "`fox`")).containsExactly("2");
    assertThat(find("term", "j.o.x.keyword", "`blue`")).containsExactly("5");
    assertThat(find("term", "j.ok", "true")).containsExactly("2");
    assertThat(find("range", "j.big", "{`gt`:1,`lt`:2}")).containsExactly("3");
    assertThat(find("term", "j.big.keyword", "`9007199254740993`")).containsExactly("2");
    assertThat(find("term", "j.o/x", "5")).containsExactly("6");
  }

  @Test
  void jsonStaysSearchableThroughAMergeAndWithoutItsGuard() {
    Change partial =
        update(table, 1).at(Long.MAX_VALUE).toChange().toBuilder()
            .after(Row.empty().with("n", 2), Set.of("j"))
            .build();
    write(sink(), List.of(change(1, "{`n`:1,`j`:{`a`:1}}"), partial));
    assertThat(find("term", "j.a", "1")).containsExactly("1");

    Sink sink = sink().build();
    sink.open().then(sink.copy().clearGuards(partial.table())).then(sink.close()).block();
    assertThat(find("term", "j.a", "1")).containsExactly("1");
    write(sink(), "{`j`:{`a`:2}}");
    assertThat(find("term", "j.a", "2")).containsExactly("1");

    assertThatThrownBy(() -> write(sink().pipeline("later"), "{`j`:{`a`:3}}"))
        .hasMessageContaining("Fill a new index");
  }

  @Test
  void storesJsonOfAnyShapeIfItIsUnindexed() {
    write(sink().unindexed(table, "raw"), "{`raw`:{`a`:1}}", "{`raw`:{`a`:{`b`:2}}}", "{`raw`:3}");

    assertThat(server.rows(table)).hasSize(3);
  }

  @Test
  void takesIdsAndRoutingFromTheKeyAndCountsThemAsSettings() {
    var sink = sink().id("row-{key.id}").routing("r{key.id}");
    deliver(sink, update(table, 1), update(table, 2).at(1), delete(table, 2).at(2));

    assertThat(server.rows(table)).containsOnlyKeys("row-1");
    assertThat(find("term", "_routing", "`r1`")).containsExactly("row-1");
    assertThat(sink.pipelineFor(table, "p").build().settings(Table.named(table)))
        .containsAllEntriesOf(
            Map.of("id", "row-{key.id}", "routing", "r{key.id}", "pipeline", "p"));
  }

  // The test server has no processors, so a proxy does to the documents what a processor would.
  @Test
  void aDocumentThatAPipelineRewritesIsNoDifference() throws IOException {
    try (Proxy proxy = ingesting("{`name`:`a`", "{`added`:7,`name`:`A`")) {
      write(OpenSearchSink.builder(proxy.url()).pipeline(table), "{`name`:`a`}");
    }

    assertThat(find("term", "added", "7")).containsExactly("1");
  }

  @Test
  void stopsWhenAPipelineBreaksTheGuardOrMovesTheDocument() throws IOException {
    for (String[] edit :
        new String[][] {{"`_cdc`:", "`cdc`:"}, {"{`index`:{`_id`:`1`", "{`index`:{`_id`:`9`"}}) {
      try (Proxy proxy = ingesting(edit[0], edit[1])) {
        assertThatThrownBy(() -> write(OpenSearchSink.builder(proxy.url()).pipeline(table), "{}"))
            .isInstanceOf(SetupException.class)
            .hasMessageContaining("ingest pipeline " + table);
      }
      server.call("DELETE", "/" + table, "");
    }
  }

  @Test
  void stopsOnAMissingPipelineAndOnAPartialChange() {
    assertThatThrownBy(() -> deliver(sink().pipeline("absent"), update(table, 1)))
        .hasMessageContainingAll("absent", "Create the ingest pipeline");
    Change partial =
        update(table, 1).toChange().toBuilder().after(Row.empty(), Set.of("body")).build();
    assertThatThrownBy(() -> write(sink().pipeline("absent"), List.of(partial)))
        .isInstanceOf(SetupException.class)
        .hasMessageContaining("whole rows");
  }

  @Test
  void createsTheTombstonesIndexWhereItsSettingsAreRefused() throws IOException {
    deliver(sink(), update(table, 1));
    server.call("DELETE", "/" + StoredGuards.SIDE_INDEX, "");

    try (var serverless =
        new Proxy(
            server.url(),
            400,
            (request, body) -> body.contains("auto_expand_replicas") ? null : body)) {
      deliver(OpenSearchSink.builder(serverless.url()), delete(table, 1).at(Long.MAX_VALUE));
    }

    assertThat(server.rows(table)).isEmpty();
  }

  @Test
  void isReadFromAPipelineFile(@TempDir Path folder) throws IOException {
    Files.writeString(
        folder.resolve("records.jsonl"),
        json(
            "{`topic`:`t`,`key`:{`id`:1},`value`:{`op`:`c`,`table`:`%s`,`version`:1,`after`:{`id`:1}}}\n"
                .formatted(table)));
    server.call("PUT", "/_ingest/pipeline/" + table, "{\"processors\":[]}");
    Path file =
        Files.writeString(
            folder.resolve("pipeline.yaml"),
            json(
                "source: {file: records.jsonl}\ncheckpoints: {file: checkpoints.json}\nsinks: [opensearch: {url: `%s`, pipeline: %s, id: `k{key.id}`}]"
                    .formatted(server.url(), table)));

    PipelineFile.load(file).run().block();

    assertThat(server.rows(table)).containsOnlyKeys("k1");
    assertThat(Verify.of(PipelineFile.load(file)).run().caveats())
        .anyMatch(caveat -> caveat.contains(table) && caveat.contains("no column was compared"));
  }

  @Test
  void passesOverANodeThatIsDown() throws IOException {
    try (var down = new Proxy(server.url(), 503, (request, body) -> null)) {
      write(OpenSearchSink.builder(down.url() + ", " + server.url()), "{}", "{}");
    }

    assertThat(server.rows(table)).hasSize(2);
  }

  private static OpenSearchSink.Builder sink() {
    return OpenSearchSink.builder(server.url());
  }

  private Proxy ingesting(String from, String to) throws IOException {
    server.call("PUT", "/_ingest/pipeline/" + table, "{\"processors\":[]}");
    return new Proxy(
        server.url(),
        400,
        (request, body) ->
            body.contains("\"pipeline\":\"" + table) ? body.replace(json(from), json(to)) : body);
  }

  private static void deliver(OpenSearchSink.Builder sink, TestChange... changes) {
    CdcPipeline.from(MemorySource.of(changes)).to(sink.build()).run().block();
  }

  private void write(OpenSearchSink.Builder sink, String... rows) {
    write(sink, IntStream.range(0, rows.length).mapToObj(i -> change(i + 1, rows[i])).toList());
  }

  private Change change(int id, String row) {
    return update(table, id)
        .toChange()
        .mapRows(key -> Row.fromJson(json(row)).withTypes(Schema.of(types)));
  }

  /** Writes each change in a batch of its own, and reads it back as {@code verify} does. */
  private static void write(OpenSearchSink.Builder builder, List<Change> changes) {
    Sink sink = builder.build();
    try {
      sink.open().block();
      for (Change change : changes) {
        var batch = new Batch(List.of(change));
        assertThat(sink.write(batch).block()).isEqualTo(batch.allApplied());
        var found = sink.copy().read(batch).block().get(0);
        assertThat(found.id()).isNotNull();
        assertThat(found.differing()).isEmpty();
      }
    } finally {
      sink.close().block();
    }
  }

  private List<Object> find(String query, String field, String value) {
    server.call("POST", "/" + table + "/_refresh", "");
    String search = json("{`query`:{`%s`:{`%s`:%s}}}".formatted(query, field, value));
    Row answer = server.call("POST", "/" + table + "/_search", search);
    return ((List<?>) JsonPath.at(answer, "hits", "hits"))
        .stream().map(hit -> JsonPath.at(hit, "_id")).toList();
  }

  private static String json(String text) {
    return text.replace('`', '"');
  }
}
