package io.cdcsink.elasticsearch;

import static io.cdcsink.testkit.TestChange.update;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdcsink.change.Change;
import io.cdcsink.change.ColumnType;
import io.cdcsink.change.Json;
import io.cdcsink.change.Row;
import io.cdcsink.change.Schema;
import io.cdcsink.failure.SetupException;
import io.cdcsink.failure.UnavailableException;
import io.cdcsink.search.internal.server.JsonPath;
import io.cdcsink.sink.Batch;
import io.cdcsink.sink.Outcome;
import io.cdcsink.sink.Sink;
import io.cdcsink.testkit.server.ElasticsearchServer;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** What searches of an index find. JSON is written with ` for ". */
class MappingsTest {
  private static final ElasticsearchServer server = ElasticsearchServer.shared();
  private static final String RULE =
      "{`dynamic_templates`:[{`s`:{`match_mapping_type`:`string`,`mapping`:{`type`:`keyword`}}}]}";

  private final String table = Deliveries.newName();
  private final Sink sink = ElasticsearchSink.builder(server.url()).unindexed(table, "raw").build();
  private final Map<String, ColumnType> types = new HashMap<>();

  @BeforeEach
  void open() {
    sink.open().block();
  }

  @AfterEach
  void close() {
    sink.close().block();
  }

  @Test
  void numbersAreSearchedAndSummedByTheirTypes() {
    declare("total decimal(12,2)", "any numeric", "wide decimal(40,2)", "id20 decimal(20,0)");
    declare("big bigint", "ratio real", "list double[]");
    String huge = "9".repeat(1100);
    write(
        "{`total`:1234567.89,`any`:1,`wide`:12345678901234567890.01,`id20`:1,`big`:9007199254740993,`ratio`:`NaN`}",
        "{`total`:1234567.91,`any`:1.5,`wide`:12345678901234567890.02,`id20`:18446744073709551615,`big`:9007199254740992,`ratio`:1.1}",
        "{`ratio`:`-Infinity`,`list`:[1,null,2.5]}");
    write(sink, change(4, "{`wide`:`" + huge + "`}"));

    assertThat(find("term", "total", "1234567.89")).isEqualTo("1");
    assertThat(find("range", "total", "{`gt`:1234567.90}")).isEqualTo("2");
    assertThat(sum("total")).isEqualByComparingTo("2469135.80");
    assertThat(sum("any")).isEqualByComparingTo("2.5");
    assertThat(sum("list")).isEqualByComparingTo("3.5");
    assertThat(find("term", "wide.keyword", "`12345678901234567890.02`")).isEqualTo("2");
    assertThat(find("range", "id20", "{`gt`:1e19}")).isEqualTo("2");
    assertThat(find("term", "id20.keyword", "`18446744073709551615`")).isEqualTo("2");
    assertThat(find("term", "big", "9007199254740993")).isEqualTo("1");
    assertThat(find("term", "ratio", "1.1")).isEqualTo("2");
    assertThat(find("term", "ratio.keyword", "`NaN`")).isEqualTo("1");
    assertThat(server.rows(table).get("2").text("wide")).isEqualTo("12345678901234567890.02");
    assertThat(server.rows(table).get("4").get("wide")).isEqualTo(huge);
  }

  @Test
  void datesAndTimesSortAsInTheDatabase() {
    declare("day date", "at timestamp(6)", "zoned timestamptz", "clock time");
    write(
        "{`day`:`infinity`,`at`:`+294276-12-31T23:59:59.999999`,`zoned`:`infinity`,`clock`:`10:00:00.5`}",
        "{`day`:`+10000-01-01`,`at`:`2026-01-01T00:00:00.000002`,`zoned`:`2026-01-01 02:00:00+02`,`clock`:`10:00:00`}",
        "{`day`:`-0043-03-15`,`at`:`2026-01-01T00:00:00.000001`,`zoned`:`1960-01-01T00:00:00.5Z`,`clock`:`09:59:59.999999`}",
        "{`day`:`-infinity`,`at`:`-0043-03-15T12:00:00`,`zoned`:`-infinity`,`clock`:`00:00:00`}");

    assertThat(List.of(sortedBy("day"), sortedBy("zoned"), sortedBy("clock")))
        .containsOnly("4 3 2 1");
    assertThat(find("range", "day", "{`gt`:`2026-01-01`}")).isEqualTo("1 2");
    assertThat(find("range", "at", "{`gte`:`2026-01-01`}")).isEqualTo("1 2 3");
    assertThat(find("range", "at", "{`lt`:`0001-01-01`}")).isEqualTo("4");
    assertThat(find("range", "at.nanos", "{`gt`:`2026-01-01T00:00:00.000001`}")).isEqualTo("2");
    assertThat(server.rows(table).get("1").get("day")).isEqualTo("infinity");
    assertThat(find("term", "zoned.nanos", "`2026-01-01T00:00:00Z`")).isEqualTo("2");

    sink.copy().clearGuards(change(1, "{}").table()).block();
    assertThat(sortedBy("day")).isEqualTo("4 3 2 1");
    write("{`day`:`infinity`}");
  }

  @Test
  void textIsTextWhateverItLooksLike() {
    declare("note text", "token uuid", "blob bytea", "flags varbit", "span interval");
    String longText = "word ".repeat(1000);
    write(
        "{`note`:`2026-01-01`,`token`:`aaaaaaaa-0000-0000-0000-000000000001`,`blob`:`AQI=`,`flags`:`0101`,`span`:3600000000}",
        "{`note`:`See you tomorrow`,`token`:`aaaaaaaa-0000-0000-0000-000000000002`,`flags`:`101`,`span`:`P1Y2M`}",
        "{`note`:`" + longText + "`}",
        "{`note`:`end " + "€".repeat(20_000) + "`,`blob`:`" + "AAAA".repeat(20_000) + "`}");

    assertThat(find("match", "note", "`tomorrow end`")).isEqualTo("2 4");
    assertThat(find("term", "note.keyword", "`" + longText + "`")).isEqualTo("3");
    assertThat(find("match", "token", "`aaaaaaaa-0000-0000-0000-000000000001`")).isEqualTo("1");
    assertThat(find("term", "blob.keyword", "`AQI=`")).isEqualTo("1");
    assertThat(find("term", "flags", "`101`")).isEqualTo("2");
    assertThat(find("term", "span", "`PT1H`")).isEqualTo("1");
  }

  @Test
  void aColumnThatALookUpReplacesGoesByItsNewValue() {
    declare("country integer");
    Row lookedUp = row("{`country`:`New Zealand`}");

    write(sink, change(1, "{`country`:64}").mapRows(lookedUp::mergedOver));

    assertThat(find("match", "country", "`zealand`")).isEqualTo("1");
  }

  @Test
  void noFirstValueNarrowsAFieldOfUnknownType() {
    write(
        "{`n`:1,`big`:1,`both`:9007199254740993,`note`:`2026-01-01T10:00:00Z`,`at`:`2026-01-02T00:00:00Z`,`code`:`12`,`nan`:`NaN`,`mixed`:1,`flag`:true}",
        "{`n`:1234567.89,`big`:9007199254740993,`both`:0.5,`note`:`see you`,`at`:`2026-01-02T01:00:00+02:00`,`code`:`a b`,`nan`:2.5,`mixed`:`no idea`,`flag`:7}",
        "{`big`:9007199254740992,`code`:9}");

    assertThat(sum("n")).isEqualByComparingTo("1234568.89");
    assertThat(find("term", "big", "9007199254740993")).isEqualTo("2");
    assertThat(find("range", "both", "{`gt`:0.25,`lt`:0.75}")).isEqualTo("2");
    assertThat(find("match", "note", "`you`")).isEqualTo("2");
    assertThat(find("term", "note.keyword", "`2026-01-01T10:00:00Z`")).isEqualTo("1");
    assertThat(List.of(sortedBy("at"), sortedBy("at.date"))).containsOnly("2 1 3");
    assertThat(find("match", "code", "`b`")).isEqualTo("2");
    assertThat(find("range", "code.number", "{`lt`:10}")).isEqualTo("3");
    assertThat(find("range", "nan", "{`gt`:2,`lt`:3}")).isEqualTo("2");
    assertThat(find("match", "mixed.text", "`idea`")).isEqualTo("2");
    assertThat(find("term", "flag.number", "7")).isEqualTo("2");
  }

  @Test
  void jsonMayHaveAnyShapeAndAnyNames() {
    String[] rows = {
      "{`doc`:{`color`:`dark red`,`n`:1,`deep`:{`x`:{`y`:true}}},`raw`:{`a`:`x`},`items`:[{`sku`:`a`,`text`:`t`}]}",
      "{`doc`:`plain`,`items`:[[{`sku`:`b`}],{`parts`:[{`n`:2}]}]}",
      "{`doc`:[1,{`color`:{`r`:255},`n`:1.5},[`x`]]}",
      "{`doc`:{``:1,` `:2,`.`:3,`a..b`:4,`deep.x`:5,`keyword`:6,`_id`:7,`n`:{}},`a.b`:1,`a`:`x`,`.`:2}"
    };
    write(rows);

    assertThat(server.rows(table).values())
        .containsExactlyElementsOf(Stream.of(rows).map(MappingsTest::row).toList());
    assertThat(find("match", "doc.color", "`red`")).isEqualTo("1");
    assertThat(find("term", "doc.color.keyword", "`dark red`")).isEqualTo("1");
    assertThat(find("term", "doc.keyword", "`plain`")).isEqualTo("2");
    assertThat(find("term", "doc.color.r", "255")).isEqualTo("3");
    assertThat(find("term", "doc.deep.x.y", "true")).isEqualTo("1");
    assertThat(find("term", "doc.deep.x", "5")).isEqualTo("4");
    assertThat(sum("doc.n")).isEqualByComparingTo("2.5");
    assertThat(find("terms", "items.sku.keyword", "[`a`,`b`]")).isEqualTo("1 2");
    assertThat(find("term", "items.parts.n", "2")).isEqualTo("2");
    assertThat(find("match", "items.text", "`t`")).isEqualTo("1");
    assertThat(find("match", "raw.a", "`x`")).isEmpty();
  }

  @Test
  void thousandsOfKeysLeaveRoomForOtherColumns() {
    String keys = IntStream.range(0, 3000).mapToObj(i -> "`k" + i + "`:1").collect(joining(","));
    write("{`doc`:{" + keys + "}}", "{`doc`:{`more`:1},`other`:{`a`:`x`}}");

    assertThat(find("term", "doc.k999", "1")).isEqualTo("1");
    assertThat(find("match", "other.a", "`x`")).isEqualTo("2");
    assertThat(typeOf("doc.k1000")).isNull();
  }

  @Test
  void aRetypedColumnIsRightOrStopsBeforeItIsWritten() {
    declare("n integer", "code integer");
    write(sink, change(1, "{`n`:1,`code`:7}"));
    declare("n decimal(8,2)");
    write(sink, change(2, "{`n`:1.75}"));
    declare("code text");

    assertThatThrownBy(() -> write(sink, change(3, "{`code`:`seven`}")))
        .isInstanceOf(SetupException.class)
        .hasMessageContainingAll("column code", "text", "long", "new index");
    assertThat(server.rows(table)).containsOnlyKeys("1", "2");
    assertThat(sum("n")).isEqualByComparingTo("2.75");
    assertThat(find("range", "n", "{`gt`:1.5}")).isEqualTo("2");

    String copied = Json.of(mapping()).text();
    put(
        "/" + table + "-2",
        "{`mappings`:%s}"
            .formatted(
                copied.replaceFirst(
                    "(\"code\":\\{\"type\":)\"long\"(.*?),\"ignore_malformed\":true",
                    "$1`text`$2")));
    write(
        sink,
        update(table + "-2", 3).toChange().mapRows(key -> change(3, "{`code`:`seven`}").row()));
  }

  @Test
  void writersThatMapAtOnceUndoNothingOfEachOthers() {
    List<String> rows =
        List.of(
            "{`note`:`two words`,`n`:0.5,`a`:1}",
            "{`note`:`2026-01-01`,`n`:1,`b`:1}",
            "{`note`:`2026-01-02`,`n`:9007199254740993,`c`:1}");

    Flux.range(0, rows.size())
        .flatMap(
            i -> {
              Sink writer = ElasticsearchSink.builder(server.url()).build();
              var batch = new Batch(List.of(change(i + 1, rows.get(i))));
              return Mono.usingWhen(
                  writer.open().thenReturn(writer), open -> onceUp(open, batch), Sink::close);
            })
        .doOnNext(outcome -> assertThat(outcome).isEqualTo(Outcome.applied()))
        .blockLast(Duration.ofMinutes(2));

    assertThat(find("match", "note", "`words`")).isEqualTo("1");
    assertThat(find("range", "n", "{`gt`:0.25,`lt`:0.75}")).isEqualTo("1");
    assertThat(List.of(sum("a"), sum("b"), sum("c"))).allMatch(sum -> sum.intValue() == 1);
  }

  /** Another writer's new index shows before its shard has started. A run would try again too. */
  private static Mono<Outcome> onceUp(Sink sink, Batch batch) {
    return sink.write(batch)
        .map(outcomes -> outcomes.get(0))
        .filter(
            outcome ->
                !(outcome instanceof Outcome.Failed failed
                    && failed.cause() instanceof UnavailableException))
        .repeatWhenEmpty(tries -> tries.delayElements(Duration.ofMillis(50)));
  }

  @Test
  void anIndexThatTheSinkDidNotMarkKeepsItsDynamicMapping() {
    put("/" + table, "{`mappings`:{`properties`:{`_cdc`:{`type`:`object`,`enabled`:false}}}}");
    declare("total decimal(12,2)");

    write("{`total`:1.50}");

    assertThat(typeOf("total")).isEqualTo("float");
  }

  @Test
  void aTemplateKeepsItsFieldsAndTheRestComeFromTheTypes() {
    putTemplate(
        "{`_meta`:{`team`:`a`},`properties`:{`name`:{`type`:`keyword`},`items`:{`type`:`nested`}}}");
    declare("total decimal(12,2)", "name text");

    write("{`total`:1.50,`name`:`A b`,`items`:[{`n`:1}]}");

    assertThat(List.of(typeOf("name"), typeOf("items"), typeOf("total")))
        .containsExactly("keyword", "nested", "double");
    assertThat(JsonPath.at(mapping(), "_meta", "team")).isEqualTo("a");
  }

  @Test
  void aTemplatesFlattenedFieldKeepsItsKeys() {
    putTemplate("{`properties`:{`labels`:{`type`:`flattened`}}}");

    write("{`labels`:{`color`:`red`},`doc`:{`a`:1}}", "{`doc`:`plain`}");

    assertThat(find("term", "labels.color", "`red`")).isEqualTo("1");
  }

  @Test
  void aTemplatesRulesDecideForNewFields() {
    putTemplate(RULE);

    write("{`name`:`A b`}");

    assertThat(typeOf("name")).isEqualTo("keyword");
    assertThat(JsonPath.at(mapping(), "subobjects")).isNull();
  }

  @Test
  void aLegacyTemplateHoldsThoughItCannotBeSeenBeforehand() {
    put("/_template/" + table, "{`index_patterns`:[`" + table + "`],`mappings`:" + RULE + "}");
    put(
        "/_template/" + table + "-nested",
        "{`index_patterns`:[`"
            + table
            + "-nested`],`mappings`:{`properties`:{`items`:{`type`:`nested`}}}}");

    write("{`name`:`A b`,`raw`:{`a`:1}}");
    write(sink, update(table + "-nested", 1).with("items", List.of(Map.of("n", 1))).toChange());

    assertThat(typeOf("name")).isEqualTo("keyword");
    assertThat(server.request("GET", "/" + table + "-nested/_mapping", "").body())
        .contains("\"type\":\"nested\"");
  }

  private void putTemplate(String mappings) {
    put(
        "/_index_template/" + table,
        "{`index_patterns`:[`" + table + "`],`template`:{`mappings`:" + mappings + "}}");
  }

  private static void put(String path, String json) {
    server.call("PUT", path, json.replace('`', '"'));
  }

  private void declare(String... columns) {
    for (String column : columns) {
      String[] nameAndType = column.split(" ", 2);
      types.put(nameAndType[0], ColumnType.parse(nameAndType[1]));
    }
  }

  private static Row row(String json) {
    return Row.fromJson(json.replace('`', '"'));
  }

  private Change change(int id, String json) {
    return update(table, id).toChange().mapRows(key -> row(json).withTypes(Schema.of(types)));
  }

  /** Each in a batch of its own, with ids from 1. */
  private void write(String... rows) {
    IntStream.range(0, rows.length).forEach(i -> write(sink, change(i + 1, rows[i])));
  }

  private static void write(Sink sink, Change change) {
    var batch = new Batch(List.of(change));
    assertThat(sink.write(batch).block()).isEqualTo(batch.allApplied());
    assertThat(sink.copy().read(batch).block().get(0).differing()).isEmpty();
  }

  private Row search(String request) {
    server.call("POST", "/" + table + "/_refresh", "");
    return server.call("POST", "/" + table + "/_search", request.replace('`', '"'));
  }

  private List<String> ids(String request) {
    return ((List<?>) JsonPath.at(search(request), "hits", "hits"))
        .stream().map(hit -> (String) JsonPath.at(hit, "_id")).toList();
  }

  private String find(String query, String field, String value) {
    return ids("{`query`:{`%s`:{`%s`:%s}}}".formatted(query, field, value)).stream()
        .sorted()
        .collect(joining(" "));
  }

  private String sortedBy(String field) {
    return String.join(" ", ids("{`sort`:`" + field + "`}"));
  }

  private BigDecimal sum(String field) {
    Row answer = search("{`size`:0,`aggs`:{`s`:{`sum`:{`field`:`" + field + "`}}}}");
    return (BigDecimal) JsonPath.at(answer, "aggregations", "s", "value");
  }

  private Object mapping() {
    return JsonPath.at(server.call("GET", "/" + table + "/_mapping", ""), table, "mappings");
  }

  private Object typeOf(String field) {
    return JsonPath.at(mapping(), "properties", field, "type");
  }
}
