package io.cdcsink.iceberg;

import static io.cdcsink.testkit.TestChange.insert;
import static io.cdcsink.testkit.TestChange.update;
import static org.assertj.core.api.Assertions.assertThat;

import io.cdcsink.CdcPipeline;
import io.cdcsink.change.ColumnType;
import io.cdcsink.change.Row;
import io.cdcsink.testkit.MemoryDeadLetters;
import io.cdcsink.testkit.MemorySource;
import io.cdcsink.testkit.TestChange;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.iceberg.types.Types.NestedField;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ColumnsTest {
  @TempDir Path folder;
  private Histories histories;

  @BeforeEach
  void useFolder() {
    histories = new Histories(folder);
  }

  private void deliver(Map<String, String> types, TestChange... changes) {
    CdcPipeline pipeline =
        CdcPipeline.from(MemorySource.of(changes)).types("t", types).to(histories.sink().build());
    pipeline.run().block();
  }

  private Map<String, String> types() {
    return histories.table("t").schema().columns().stream()
        .filter(field -> !field.name().startsWith("_cdc_"))
        .collect(Collectors.toMap(NestedField::name, field -> field.type().toString()));
  }

  private Row row(int id) {
    return Histories.byKey(histories.current("t"), List.of("id")).get(String.valueOf(id));
  }

  private record Case(String declared, Object sent, String stored, String text) {}

  @Test
  void storesEveryKindInARealType() {
    String uuid = "0b7e7dee-87b8-4f7c-9d5a-3f0c1a2b3c4d";
    List<Case> cases =
        List.of(
            new Case("boolean", true, "boolean", "true"),
            new Case("smallint", -7, "int", "-7"),
            new Case("integer", 7, "int", "7"),
            new Case("bigint", Long.MIN_VALUE, "long", "-9223372036854775808"),
            new Case("real", 0.1, "float", "0.1"),
            new Case("double", "NaN", "double", "nan"),
            new Case("text", "Zoë 🎉", "string", "Zoë 🎉"),
            new Case("uuid", uuid, "uuid", uuid),
            new Case("timetz", "13:14:15Z", "string", "13:14:15Z"),
            new Case(
                "timestamptz",
                "1969-12-31T23:59:59.5+01:00",
                "timestamptz",
                "1969-12-31 22:59:59.5+00"),
            new Case("decimal(12,2)", "AxY=", "decimal(12, 2)", "7.90"),
            new Case("decimal(38,2)", "/Oo=", "decimal(38, 2)", "-7.90"),
            new Case("decimal", "0.79", "decimal(38, 18)", "0.790000000000000000"),
            new Case("bytea", "AP8=", "binary", "\\x00\\xFF"),
            new Case("bit(10)", "AwI=", "string", "1000000011"),
            new Case("json", "{\"a\": 1.10}", "string", "{\"a\": 1.10}"),
            new Case("date", 19782, "date", "2024-02-29"),
            new Case("time", 47655123456L, "time", "13:14:15.123456"),
            new Case("timestamp", 1466032355123897L, "timestamp", "2016-06-15 23:12:35.123897"),
            new Case("interval", 5400000000L, "string", "PT1H30M"),
            new Case("date[]", Arrays.asList(19782, null), "list<date>", "[2024-02-29, NULL]"));
    Map<String, String> declared = new HashMap<>();
    TestChange full = insert("t", 1);
    TestChange nulls = insert("t", 2);
    for (int i = 0; i < cases.size(); i++) {
      declared.put("c" + i, cases.get(i).declared);
      full = full.with("c" + i, cases.get(i).sent);
      nulls = nulls.with("c" + i, null);
    }
    deliver(declared, nulls);
    Map<String, String> fromNulls = types();
    deliver(declared, full);

    assertThat(cases.stream().map(one -> ColumnType.parse(one.declared).kind()))
        .contains(ColumnType.Kind.values());
    assertThat(types()).isEqualTo(fromNulls).hasSize(cases.size() + 1);
    Row texts =
        histories.query("t", "SELECT COLUMNS('^c')::VARCHAR FROM orders WHERE id = 1").get(0);
    for (int i = 0; i < cases.size(); i++) {
      assertThat(types()).containsEntry("c" + i, cases.get(i).stored);
      assertThat(texts.text("c" + i)).as(cases.get(i).declared).isEqualTo(cases.get(i).text);
    }
  }

  @Test
  void keepsAValueThatItsTypeCannotHoldAsText() {
    deliver(
        Map.of("at", "timestamp(9)", "zoned", "timestamptz", "n", "decimal", "span", "time"),
        insert("t", 1)
            .with("at", 1466032355123897001L)
            .with("zoned", "infinity")
            .with("n", "0.1234567890123456789")
            .with("span", 86400000000L));

    Row row = row(1);
    assertThat(row.text("at")).isEqualTo("2016-06-15T23:12:35.123897");
    assertThat(row.text("at__as_string")).isEqualTo("2016-06-15T23:12:35.123897001");
    assertThat(row.text("zoned__as_string")).isEqualTo("infinity");
    assertThat(row.text("n__as_string")).isEqualTo("0.1234567890123456789");
    assertThat(row.text("span__as_string")).isEqualTo("PT24H");
    assertThat(row.get("n")).isNull();
  }

  @Test
  void followsAddedWidenedRetypedAndDroppedColumns() {
    deliver(
        Map.of("n", "integer", "price", "integer", "d", "decimal(5,2)"),
        insert("t", 1)
            .with("n", 1)
            .with("price", 5)
            .with("d", "AxY=")
            .with("old", "x")
            .with("body", "large"),
        insert("t", 2).with("n", 2).with("price", 6).with("old", "y").with("body", "large"));
    deliver(
        Map.of("n", "bigint", "price", "text", "d", "decimal(20,2)"),
        update("t", 2)
            .at(2)
            .with("n", 1L << 40)
            .with("price", "six")
            .with("d", "AxY=")
            .with("new", "y")
            .with("body", TestChange.UNCHANGED));
    deliver(Map.of("n", "integer"), insert("t", 3).with("n", 3));

    assertThat(types())
        .containsEntry("n", "long")
        .containsEntry("d", "decimal(20, 2)")
        .containsEntry("price", "int");
    assertThat(row(1))
        .isEqualTo(
            Row.fromJson(
                """
        {"id":1,"n":1,"price":5,"price__as_string":null,"d":7.90,"old":"x","new":null,"body":"large"}"""));
    assertThat(row(2))
        .isEqualTo(
            Row.fromJson(
                """
        {"id":2,"n":1099511627776,"price":null,"price__as_string":"six","d":7.90,"old":null,"new":"y","body":"large"}"""));
    assertThat(row(3).text("n")).isEqualTo("3");
  }

  @Test
  void takesTypesFromValuesWhereTheStreamHasNone() {
    deliver(
        Map.of(),
        insert("t", 1)
            .with("n", 1)
            .with("doc", Map.of("a", List.of(1)))
            .with("a.b c", "odd")
            .with("name", "x")
            .with("Name", "y")
            .with("none", null),
        insert("t", 2).with("n", 0.1));

    assertThat(types())
        .isEqualTo(
            Map.of(
                "id",
                "long",
                "n",
                "double",
                "doc",
                "string",
                "a.b c",
                "string",
                "name",
                "string",
                "Name__as_string",
                "string"));
    assertThat(row(1).text("doc")).isEqualTo("{\"a\":[1]}");
    assertThat(row(1).text("a.b c")).isEqualTo("odd");
    assertThat(row(1).get("n")).isEqualTo(1.0);
    assertThat(row(2).get("n")).isEqualTo(0.1);
  }

  @Test
  void rejectsOnlyTheChangeThatItCannotStore() {
    var letters = new MemoryDeadLetters();
    var source =
        MemorySource.of(
            insert("t", 1).with("_cdc_key", "x"),
            update("t", 1).at(2).with("n", 1),
            insert("t", 2).with("n", 2));
    CdcPipeline.from(source).deadLetters(letters).to(histories.sink().build()).run().block();

    assertThat(letters.letters())
        .singleElement()
        .satisfies(letter -> assertThat(letter.reason()).contains("_cdc_key"));
    assertThat(histories.count("t")).isEqualTo(2);
  }

  @Test
  void keepsAnOddlyNamedTableInsideTheFolder() {
    histories.deliver(insert("../up", 1));

    assertThat(folder.resolve("cdc")).isDirectoryContaining(path -> path.endsWith("%2E.%2Fup"));
    assertThat(histories.table("../up").currentSnapshot().summary())
        .containsEntry("total-records", "1");
  }
}
