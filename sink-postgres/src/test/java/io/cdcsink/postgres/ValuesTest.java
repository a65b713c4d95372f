package io.cdcsink.postgres;

import static io.cdcsink.testkit.TestChange.delete;
import static io.cdcsink.testkit.TestChange.insert;
import static io.cdcsink.testkit.TestChange.update;
import static org.assertj.core.api.Assertions.assertThat;

import io.cdcsink.sink.Outcome;
import io.cdcsink.testkit.MemorySource;
import io.cdcsink.testkit.TestChange;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.stream.DoubleStream;
import org.junit.jupiter.api.Test;

class ValuesTest extends DatabaseTest {
  @Test
  void aStreamWithoutSchemasIsReadByTheTargetsTypesIfTheyAreTheSources() {
    db.execute(
        "CREATE EXTENSION hstore; CREATE DOMAIN price AS numeric(6,2); CREATE DOMAIN prices AS price[]");
    Case.assertStored(
        db,
        sink().sameTypesAsSource(),
        List.of(
            new Case("numeric(6,2)", "AxY=", "7.90"),
            new Case("timestamp", 1466032355123897L, "2016-06-15 23:12:35.123897"),
            new Case("timestamp(3)", 1466032355123L, "2016-06-15 23:12:35.123"),
            new Case("timestamp", "2024-01-01T02:00:00+02:00", "2024-01-01 00:00:00"),
            new Case("timestamptz", "2024-01-01 10:00:00", "2024-01-01 10:00:00+00"),
            new Case("timestamptz", "-0043-03-15T12:00:00Z", "0044-03-15 12:00:00+00 BC"),
            new Case("date", LocalDate.of(0, 2, 29).toEpochDay(), "0001-02-29 BC"),
            new Case("date", LocalDate.of(12345, 1, 2).toEpochDay(), "12345-01-02"),
            new Case("interval day to second(3)", -90_000_500_000L, "-1 days -01:00:00.5"),
            new Case("interval", "P1Y2M3DT4H", "1 year 2 mons 3 days 04:00:00"),
            new Case("boolean", 1, "true"),
            new Case("boolean", 0, "false"),
            new Case("smallint", true, "1"),
            new Case("bit(1)", true, "1"),
            new Case("money[]", List.of("AxY="), "{$7.90}"),
            new Case("price", "AxY=", "7.90"),
            new Case("price[]", List.of("AxY="), "{7.90}"),
            new Case("prices", List.of("AxY="), "{7.90}"),
            new Case("int[]", List.of(List.of(1, 2), List.of(3, 4)), "{{1,2},{3,4}}"),
            new Case("bytea[]", List.of("AP8="), "{\"\\\\x00ff\"}"),
            new Case("jsonb", Map.of("a", List.of(1)), "{\"a\": [1]}"),
            new Case("text", Map.of("a", 1), "{\"a\":1}"),
            new Case("hstore", "{\"a\":\"q\\\"\",\"b\":null}", "\"a\"=>\"q\\\"\", \"b\"=>NULL"),
            new Case("point", Map.of("x", 1.5, "y", -2), "(1.5,-2)"),
            new Case("text DEFAULT 'default'", null, null)));
  }

  @Test
  void plainValuesNeedNoDeclaration() {
    String box = wkb(3, 3, 4, 3, 2, 1, 2, 1, 4, 3, 4);
    db.execute("CREATE EXTENSION ltree");
    Case.assertStored(
        db,
        sink(),
        List.of(
            new Case("numeric(6,2)", new BigDecimal("7.9"), "7.90"),
            new Case("numeric", Map.of("scale", 2, "value", "AxY="), "7.90"),
            new Case("numeric", "NaN", "NaN"),
            new Case("int", Map.of("scale", 0, "value", "AQ=="), "1"),
            new Case("int", new BigDecimal("7.0"), "7"),
            new Case("bigint", "1500", "1500"),
            new Case("money[]", "{\"$1,234.50\",-$1.00}", "{\"$1,234.50\",-$1.00}"),
            new Case("real", new BigDecimal("3.140000104904175"), "3.14"),
            new Case("real", new BigDecimal("3.4028235E38"), "3.4028235e+38"),
            new Case("float8", new BigDecimal("0.30000000000000004"), "0.30000000000000004"),
            new Case("float8", "-Infinity", "-Infinity"),
            new Case("bytea", "\\x00ff", "\\x00ff"),
            new Case("bit(4)", 10, "1010"),
            new Case("uuid", "AAECAwQFBgcICQoLDA0ODw==", "00010203-0405-0607-0809-0a0b0c0d0e0f"),
            new Case("date", "2024-02-29T00:00:00Z", "2024-02-29"),
            new Case("timestamp(1)", "2024-02-29T10:00:00.500", "2024-02-29 10:00:00.5"),
            new Case("timetz", "10:00:00+02:00", "10:00:00+02"),
            new Case("char(2)", "ab   ", "ab"),
            new Case("tsvector", "'a':1 'b':2", "'a':1 'b':2"),
            new Case("ltree[]", List.of("a.b"), "{a.b}"),
            new Case("int4range[]", List.of("[1,3)"), "{\"[1,3)\"}"),
            new Case("point", Map.of("wkb", wkb(1, 1.5, 2)), "(1.5,2)"),
            new Case("box", Map.of("wkb", box), "(3,4),(1,2)"),
            new Case(
                "box[]",
                List.of(Map.of("wkb", box), Map.of("wkb", box)),
                "{(3,4),(1,2);(3,4),(1,2)}"),
            new Case("polygon", Map.of("wkb", box), "((3,4),(3,2),(1,2),(1,4))"),
            new Case("lseg", Map.of("wkb", wkb(2, 1, 2, 3, 4)), "[(1,2),(3,4)]"),
            new Case(
                "path",
                Map.of("wkb", wkb(2, 1, 2, 3, 4), "extensions", Map.of("closed", "true")),
                "((1,2),(3,4))"),
            new Case("line", Map.of("a", 1, "b", -1, "c", 0), "{1,-1,0}"),
            new Case(
                "circle", Map.of("center", Map.of("x", 1, "y", 2), "radius", 3), "<(1,2),3>")));
  }

  /** In base64: 1 is a point, 2 a line and 3 a polygon. */
  private static String wkb(int type, double... coordinates) {
    var bytes =
        ByteBuffer.allocate(1 + 4 * type + 8 * coordinates.length).put((byte) 0).putInt(type);
    if (type == 3) {
      bytes.putInt(1);
    }
    if (type > 1) {
      bytes.putInt(coordinates.length / 2);
    }
    DoubleStream.of(coordinates).forEach(bytes::putDouble);
    return Base64.getEncoder().encodeToString(bytes.array());
  }

  @Test
  void aValueThatWouldChangeIsRefusedWithItsColumnAndTheCure() {
    Case.assertRefused(
        db,
        sink().sameTypesAsSource(),
        List.of(
            new Case("timestamp", "0000-00-00 00:00:00", "zero date"),
            new Case("date", "2026-00-10", "zero date"),
            new Case("boolean", 2, "Make it smallint"),
            new Case("timestamp(0)", "2024-01-01T10:00:00.5", "Widen it"),
            new Case("timestamptz(5)", "2024-01-01T10:00:00.1234567Z", "round in a mapping"),
            new Case("time(3)[]", List.of("10:00:00.1234"), "Widen it"),
            new Case("date", "2024-01-01 00:00:01", "Make it timestamp"),
            new Case("time", "2024-01-01 10:00:00", "Make it timestamp"),
            new Case("time", "10:00:00+02:00", "Make it timetz"),
            new Case("time", -1, "Make it interval"),
            new Case("interval year", 31_557_600_000_000L, "interval.handling.mode"),
            new Case("real", new BigDecimal("0.123456789"), "Widen it"),
            new Case("real", 16_777_217, "Widen it"),
            new Case("float8", 9_007_199_254_740_993L, "Widen it"),
            new Case("int", new BigDecimal("1.5"), "Widen it"),
            new Case("money", new BigDecimal("1.005"), "Widen it"),
            new Case("numeric(5,-2)", 150, "Widen it"),
            new Case("varchar(2)", "ab ", "Widen it"),
            new Case("name", "n".repeat(64), "Widen it"),
            new Case("\"char\"", "ab", "Widen it"),
            new Case("tsvector", "'unclosed", "42601"),
            new Case("regclass", "no_such_table", "42P01"),
            new Case("smallint", 70_000, "22003"),
            new Case("uuid", "zz", "22P02"),
            new Case("box", Map.of("wkb", "AA=="), "jsonb")));
  }

  @Test
  void eachBadRowFailsAloneAndItsReasonQuotesNothing() {
    db.execute(
        """
        CREATE DOMAIN code AS varchar(3);
        CREATE TABLE t (id int PRIMARY KEY, s varchar(3), c code, n int CHECK (n > 0), d numeric(6,2),
          j jsonb, z timestamptz)
        """);

    deliver(
        insert("t", 1).with("s", "ok"),
        insert("t", 2).with("s", "a\0"),
        insert("t", 3).with("s", "secret"),
        insert("t", 4).with("c", "secret"),
        insert("t", 5).with("n", "secret"),
        insert("t", 6).with("n", -1).with("j", "\"secret\""),
        insert("t", 7).with("d", new BigDecimal("1.005")),
        insert("t", 8).with("j", "{secret"),
        insert("t", 9).with("z", "secret"),
        insert("t", "secret"),
        insert("t", 11).with("d", new BigDecimal("1.500")));

    assertThat(values("SELECT id FROM t ORDER BY id")).containsExactly("1", "11");
    assertThat(values("SELECT key FROM cdcsink.guards")).containsExactlyInAnyOrder("1", "11");
    assertThat(reasons())
        .hasSize(9)
        .noneMatch(reason -> reason.contains("secret"))
        .anyMatch(reason -> reason.contains("NUL"))
        .anyMatch(reason -> reason.contains("t_n_check"));
    assertThat(deadLetters.letters())
        .anyMatch(letter -> String.valueOf(letter.detail()).contains("secret"));
  }

  @Test
  void aTimestampOfAStatedTypeIsStoredExactlyOrRefused() {
    db.execute("CREATE TABLE t (id int PRIMARY KEY, fine timestamp, coarse timestamp(3))");
    var source =
        MemorySource.of(
            insert("t", 1).with("fine", 1466032355123897L).with("coarse", 1466032355123000L),
            insert("t", 2).with("fine", 0),
            insert("t", 3).with("fine", -1),
            insert("t", 4).with("fine", 9223372036825200000L),
            insert("t", 5).with("fine", null),
            insert("t", 6).with("coarse", 1466032355123897L));

    from(source)
        .types("t", Map.of("fine", "timestamp(6)", "coarse", "timestamp(6)"))
        .to(sink().build())
        .run()
        .block();

    assertThat(values("SELECT fine FROM t ORDER BY id"))
        .containsExactly(
            "2016-06-15 23:12:35.123897",
            "1970-01-01 00:00:00",
            "1969-12-31 23:59:59.999999",
            "infinity",
            null);
    assertThat(reasons()).singleElement().asString().contains("Widen it");
  }

  @Test
  void aDeleteIgnoresTheMadeUpValuesOfItsOldRow() {
    db.execute("CREATE TABLE t (id int PRIMARY KEY, j jsonb NOT NULL)");
    write(insert("t", 1).with("j", "{}"));

    assertThat(write(delete("t", 1).at(2).with("j", "").with("gone", 0)))
        .containsExactly(Outcome.applied());
    assertThat(values("SELECT id FROM t")).isEmpty();
  }

  @Test
  void aKeyKeepsItsGuardWhenItsScaleChanges() {
    db.execute("CREATE TABLE t (id numeric PRIMARY KEY, name text)");
    write(update("t", new BigDecimal("10.50")).at(9).with("name", "new"));

    write(
        update("t", new BigDecimal("10.5")).at(8).with("name", "old"),
        insert("t", 100),
        insert("t", 1));

    assertThat(values("SELECT name FROM t ORDER BY id")).containsExactly(null, "new", null);
  }

  @Test
  void textThatLooksLikeAnArrayStaysText() {
    db.execute("CREATE TABLE t (id text PRIMARY KEY, name text)");
    List<String> texts =
        List.of("NULL", "", " a ", "\"", "\\", "\\\"", "a\",\"b", "{a,b}", "}", "'\n🎉");

    write(
        texts.stream()
            .map(text -> insert("t", text).with("name", text))
            .toArray(TestChange[]::new));

    assertThat(values("SELECT name FROM t WHERE name = id"))
        .containsExactlyInAnyOrderElementsOf(texts);
  }
}
