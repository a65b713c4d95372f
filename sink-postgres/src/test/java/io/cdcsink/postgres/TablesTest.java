package io.cdcsink.postgres;

import static io.cdcsink.testkit.TestChange.delete;
import static io.cdcsink.testkit.TestChange.insert;
import static io.cdcsink.testkit.TestChange.truncate;
import static io.cdcsink.testkit.TestChange.update;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdcsink.RunningPipeline;
import io.cdcsink.change.Change;
import io.cdcsink.change.Key;
import io.cdcsink.change.Row;
import io.cdcsink.failure.SetupException;
import io.cdcsink.postgres.internal.Sql;
import io.cdcsink.sink.Batch;
import io.cdcsink.sink.Naming;
import io.cdcsink.sink.Outcome;
import io.cdcsink.sink.Sink;
import io.cdcsink.testkit.MemorySource;
import io.cdcsink.testkit.TestChange;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class TablesTest extends DatabaseTest {
  @Test
  void hostileNamesAndKeysStayText() {
    String table = "a.b\"; DROP TABLE x; -- $1 %s '\\";
    String column = "c\" $2 %d ? /*";
    db.execute(
        "CREATE TABLE %s (%s text, n text COLLATE \"POSIX\", v text, PRIMARY KEY (n, %2$s))"
            .formatted(Sql.quote(table), Sql.quote(column)));
    Row one = Row.of(Map.of(column, "a\",\"b\\", "n", "NULL"));
    Row two = Row.of(Map.of(column, "", "n", "{x}"));

    deliver(
        insert(table, 0).key(one).at(1).with("v", "1"),
        insert(table, 0).key(two).at(9).with("v", "2"));
    assertThat(values("SELECT v FROM " + Sql.quote(table))).hasSize(2);
    deliver(truncate(table).at(5));

    assertThat(values("SELECT v FROM " + Sql.quote(table))).containsExactly("2");
  }

  @Test
  void aDotInTheTemplateEndsTheSchemaAndOneInANameDoesNot() {
    db.execute(
        "CREATE SCHEMA other; CREATE TABLE other.\"public_a.b\" (id int PRIMARY KEY); CREATE TABLE t_7 (id int PRIMARY KEY)");

    deliver(sink().target("other.{schema}_{table}").build(), insert("a.b", 1));
    deliver(sink().target("t_{key.id}").build(), insert("a.b", 7));

    assertThat(values("TABLE other.\"public_a.b\" UNION ALL TABLE t_7")).containsExactly("1", "7");
  }

  @Test
  void aLaterTargetDropsATemplatesSchemaButNotOneSetApart() {
    db.execute(
        "CREATE SCHEMA other; CREATE TABLE other.c (id int PRIMARY KEY); CREATE TABLE c (id int PRIMARY KEY)");
    Naming other = Naming.template("other");

    deliver(sink().target("other.b").target("c").build(), insert("t", 1));
    deliver(sink().target("other.b").target(Naming.template("c")).build(), insert("t", 2));
    deliver(sink().schema(other).target("public.c").build(), insert("t", 3));
    deliver(sink().schema(other).target("a.b").target("c").build(), insert("t", 4));
    deliver(sink().target("a.c").schema(other).build(), insert("t", 5));

    assertThat(values("TABLE c")).containsExactlyInAnyOrder("1", "2", "3");
    assertThat(values("TABLE other.c")).containsExactlyInAnyOrder("4", "5");
  }

  @Test
  void refusesTargetsThatItCannotWriteRightly() {
    db.execute(
        "CREATE TABLE t (id int PRIMARY KEY); CREATE TABLE loose (id int, n int PRIMARY KEY)");

    assertStops("does not exist", insert("missing", 1));
    assertStops("63 bytes", insert("é".repeat(32), 1));
    assertStops("not an ordinary table", insert("pg_class", 1));
    assertStops("on exactly the source's key [id]", insert("loose", 1).with("n", 1));
    assertStops("would overwrite each other", insert("t", 1), insert("t", 1).schema("tenant"));
  }

  @Test
  void aColumnThatDiffersInCaseAloneIsTheSameColumn() {
    db.execute("CREATE TABLE t (id int PRIMARY KEY, name text)");
    Row one = Row.of(Map.of("ID", 1));
    Row two = Row.of(Map.of("ID", 2));
    deliver(insert("t", 0).key(one).with("NAME", "Aino"), insert("t", 0).key(two));
    deliver(delete("t", 0).key(two).at(2));

    assertThat(values("SELECT t FROM t")).containsExactly("(1,Aino)");
    assertStops("lacks the columns [NAME]", insert("t", 3).with("name", "a").with("NAME", "b"));
  }

  @Test
  void aMissingTableIsLookedForInLowerCaseUnlessThatIsAnothersTarget() {
    db.execute("CREATE TABLE clients (id int PRIMARY KEY)");

    deliver(insert("CLIENTS", 1));

    assertStops("would overwrite each other", insert("clients", 2));
    assertThat(values("TABLE clients")).containsExactly("1");
  }

  @Test
  void writesATableThatIsAllKey() {
    db.execute("CREATE TABLE t (a int, b int, PRIMARY KEY (a, b))");
    Row one = Row.of(Map.of("a", 1, "b", 2));
    Row two = Row.of(Map.of("a", 2, "b", 1));
    write(insert("t", 0).key(one), insert("t", 0).key(two));

    assertThat(write(update("t", 0).key(one).at(2), delete("t", 0).key(two).at(2)))
        .containsOnly(Outcome.applied());
    assertThat(values("SELECT t FROM t")).containsExactly("(1,2)");
  }

  @Test
  void writesMoreCellsThanAStatementCanBind() {
    db.execute(
        IntStream.range(0, 700)
            .mapToObj(i -> "c" + i + " int")
            .collect(joining(", ", "CREATE TABLE t (id int PRIMARY KEY, ", ")")));
    TestChange wide = insert("t", 0);
    for (int i = 0; i < 700; i++) {
      wide = wide.with("c" + i, i);
    }
    List<TestChange> changes = new ArrayList<>();
    for (int id = 0; id < 100; id++) {
      changes.add(wide.key(Row.of(Map.of("id", id))));
    }

    write(sink().build(), changes);

    assertThat(value("SELECT sum(c699) FROM t")).isEqualTo("69900");
  }

  @Test
  void leavesGeneratedColumnsToTheServerAndOverridesIdentities() {
    db.execute(
        """
        CREATE TABLE t (id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY, n int,
          twice int GENERATED ALWAYS AS (n * 2) STORED, ticket int GENERATED ALWAYS AS IDENTITY)
        """);

    write(insert("t", 40).with("n", 1).with("twice", 2).with("ticket", 70));
    write(update("t", 40).at(2).with("n", 4).with("twice", 8).with("ticket", 70));

    assertThat(values("SELECT t FROM t")).containsExactly("(40,4,8,70)");
    assertStops("SET GENERATED BY DEFAULT", insert("t", 40).at(4).with("ticket", 71));
  }

  @Test
  void keepsTheTargetsOwnColumnsAndClearsAFieldThatLeftTheRow() {
    db.execute("CREATE TABLE t (own serial PRIMARY KEY, id int UNIQUE, a text, b text, note text)");
    write(insert("t", 7).with("a", "a").with("b", "b"));
    db.execute("UPDATE t SET note = 'mine'");

    write(update("t", 7).at(2).before("b", "b").with("a", "a2"));

    assertThat(values("SELECT t FROM t")).containsExactly("(1,7,a2,,mine)");
  }

  @Test
  void followsAKeyThatAMappingRenames() {
    db.execute("CREATE TABLE t (order_id int PRIMARY KEY)");
    for (TestChange[] changes :
        new TestChange[][] {{insert("t", 1), insert("t", 2)}, {delete("t", 1).at(2)}}) {
      from(MemorySource.of(changes))
          .map(change -> change.mapRows(row -> row.rename(Map.of("id", "order_id"))))
          .to(sink().build())
          .run()
          .block();
    }

    assertThat(values("TABLE t")).containsExactly("2");
  }

  @Test
  void takesThePrimaryKeyFromTheRowWhenTheKeyIsPlainText() {
    db.execute(
        "CREATE TABLE t (sku text, w int, PRIMARY KEY (sku, w)); CREATE TABLE u (id text PRIMARY KEY)");
    Row one = Row.of(Map.of("sku", "AB", "w", 1));
    Row two = Row.of(Map.of("sku", "AB", "w", 2));
    Sink sink = sink().build();
    sink.open().block();

    sink.write(
            new Batch(
                List.of(
                    textKey(insert("t", 0).key(one), "AB:w1").build(),
                    textKey(insert("t", 0).key(two), "AB:w2").build(),
                    textKey(insert("u", "x"), "x").build())))
        .block();
    List<Outcome> deletes =
        sink.write(
                new Batch(
                    List.of(
                        textKey(delete("t", 0).key(one).at(2), "AB:w1").build(),
                        textKey(delete("u", "x").at(2), "x").before(null).build(),
                        textKey(delete("t", 0).key(two).at(2), "AB:w2").before(null).build())))
            .block();
    sink.close().block();

    assertThat(values("SELECT t::text FROM t UNION ALL TABLE u")).containsExactly("(AB,2)");
    assertThat(deletes.get(2)).asString().contains("no value for sku");
  }

  @Test
  void aNewColumnStopsThePipelineByDefault() {
    db.execute("CREATE TABLE t (id int PRIMARY KEY)");

    assertStops("lacks the columns [extra]", insert("t", 1).with("extra", null));
    assertThat(values("TABLE t")).isEmpty();
  }

  @Test
  void picksUpColumnsThatAreAddedOrWidenedWhileItRuns() {
    db.execute("CREATE TABLE t (id int PRIMARY KEY, n int)");
    MemorySource source = MemorySource.unbounded().add(insert("t", 1).with("extra", "ignored"));
    try (RunningPipeline running =
        from(source).to(sink().newColumns(NewColumns.IGNORE).build()).start()) {
      eventually().until(() -> values("SELECT id FROM t").size() == 1);
      db.execute("ALTER TABLE t ADD extra text, ALTER n TYPE bigint");
      source.add(insert("t", 2).with("extra", "kept").with("n", 1L << 40)).end();
      running.completion().block();
    }

    assertThat(values("SELECT t FROM t ORDER BY id"))
        .containsExactly("(1,,)", "(2,1099511627776,kept)");
  }

  @Test
  void neverGuessesTheTypeOfAColumnThatItCreates() {
    db.execute("CREATE TABLE t (id int PRIMARY KEY)");
    Sink sink = sink().createTables().newColumns(NewColumns.ADD).build();
    TestChange change = insert("t", 1).with("price", "AxY=");

    assertThatThrownBy(() -> deliver(sink, insert("missing", 1)))
        .hasMessageContaining("does not give its type");
    assertThatThrownBy(() -> deliver(sink, change)).hasMessageContaining("does not give its type");
    from(MemorySource.of(change))
        .types("t", Map.of("price", "decimal(6,2)"))
        .to(sink)
        .run()
        .block();

    assertThat(values("SELECT price FROM t")).containsExactly("7.90");
  }

  private static Change.Builder textKey(TestChange change, String key) {
    return change.toChange().toBuilder().key(Key.ofText(key));
  }

  private void assertStops(String because, TestChange... changes) {
    assertThatThrownBy(() -> deliver(changes))
        .isInstanceOf(SetupException.class)
        .hasMessageContaining(because);
  }
}
