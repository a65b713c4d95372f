package io.cdcsink.postgres;

import static io.cdcsink.testkit.TestChange.delete;
import static io.cdcsink.testkit.TestChange.insert;
import static io.cdcsink.testkit.TestChange.truncate;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.cdcsink.change.ColumnType;
import io.cdcsink.change.Row;
import io.cdcsink.change.Schema;
import io.cdcsink.failure.SetupException;
import io.cdcsink.sink.RowProbe;
import io.cdcsink.sink.Sink;
import io.cdcsink.source.SourceRecord;
import io.cdcsink.testkit.MemorySource;
import io.cdcsink.testkit.TestChange;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Mono;

/** Several source tables in one target: partitions of one database, and shards in several. */
class SharedTargetsTest extends DatabaseTest {
  private PostgresSink.Builder sink = sink().target("users");

  @BeforeEach
  void createTarget() {
    db.execute("CREATE TABLE users (id int PRIMARY KEY, name text)");
  }

  private static TestChange row(String table, int id, int version) {
    return insert(table, id).at(version).with("name", table);
  }

  /** The change as it would come from another database. */
  private static SourceRecord in(String database, TestChange change) {
    SourceRecord record = change.toRecord();
    String value =
        new String(record.value(), UTF_8).replace("\"db\":\"test\"", "\"db\":\"" + database + "\"");
    return new SourceRecord(record.topic(), 0, record.key(), value.getBytes(UTF_8), List.of());
  }

  private void send(SourceRecord... records) {
    from(MemorySource.of(List.of(records))).to(sink.build()).run().block();
    assertThat(reasons()).isEmpty();
  }

  private void send(TestChange... changes) {
    send(Stream.of(changes).map(TestChange::toRecord).toArray(SourceRecord[]::new));
  }

  private static List<String> users() {
    return values("SELECT u FROM users u ORDER BY u");
  }

  @Test
  void partitionsFillOneTableByTheirOwnKey() {
    db.execute("CREATE TABLE events (id int, m int, PRIMARY KEY (id, m))");
    sink = sink().targetFor("events_2026_01", "events").targetFor("events_2026_02", "events");

    send(
        insert("events_2026_01", 1).key(Row.empty().with("id", 1).with("m", 1)).at(1100),
        insert("events_2026_02", 2).key(Row.empty().with("id", 2).with("m", 2)).at(1200));

    assertThat(values("SELECT e FROM events e ORDER BY id")).containsExactly("(1,1)", "(2,2)");
  }

  @Test
  void movedRowsStayAndTruncatedRowsGoInAnyOrderOfArrival() {
    List<TestChange> log =
        new ArrayList<>(
            List.of(
                row("a", 1, 1),
                delete("a", 1).at(2),
                row("b", 1, 3),
                row("b", 2, 4),
                delete("b", 2).at(5),
                row("a", 2, 5),
                row("c", 3, 6),
                delete("c", 3).at(7),
                row("a", 3, 8),
                row("a", 4, 9),
                delete("a", 4).at(10),
                row("c", 4, 11),
                row("c", 5, 12),
                truncate("c").at(13),
                row("c", 6, 14)));
    for (int seed = 0; seed < 12; seed++) {
      db.execute("TRUNCATE users; DROP SCHEMA IF EXISTS cdcsink CASCADE");
      var random = new Random(seed);
      Collections.shuffle(log, random);
      int restart = random.nextInt(log.size());

      send(log.subList(0, restart).toArray(TestChange[]::new));
      send(log.subList(random.nextInt(restart + 1), log.size()).toArray(TestChange[]::new));

      assertThat(users()).as("seed %d", seed).containsExactly("(1,b)", "(2,a)", "(3,a)", "(6,c)");
    }
  }

  @Test
  void aTruncateRemovesAndRefusesOnlyItsOwnTablesRows() {
    send(row("a", 1, 1));
    send(row("b", 2, 2), row("c", 3, 3), truncate("b").at(9));
    send(row("a", 4, 4), row("b", 5, 5), row("c", 6, 6), row("a", 2, 1));
    assertThat(users()).containsExactly("(1,a)", "(3,c)", "(4,a)", "(6,c)");

    send(truncate("a").at(10), row("a", 7, 7), row("c", 8, 8));
    assertThat(users()).containsExactly("(3,c)", "(6,c)", "(8,c)");
    assertThat(Stream.of("a", "b", "c").map(table -> read(sink.build(), row(table, 9, 1)).floor()))
        .extracting(floor -> floor == null ? null : floor.version())
        .containsExactly(
            truncate("a").at(10).toChange().version(),
            truncate("b").at(9).toChange().version(),
            null);
  }

  @Test
  void twoLogsThatClaimOneRowStopThePipelineWhicheverVersionIsHigher() {
    send(in("eu", row("users", 1, 5)));
    send(in("us", row("users", 2, 1)));

    for (TestChange claim :
        List.of(row("users", 1, 4), row("users", 1, 5), delete("users", 1).at(6))) {
      assertThatThrownBy(() -> send(in("us", claim)))
          .isInstanceOf(SetupException.class)
          .hasMessageContainingAll(
              "test.eu.public.users and test.us.public.users both claim one row", "sourceColumn");
    }
    assertThat(users()).containsExactly("(1,users)", "(2,users)");
  }

  @Test
  void theStatementInThatMessageHandsOneTablesRowsToTheOther() {
    send(in("old", row("users", 1, 1)));
    SourceRecord renamed = in("new", row("users", 1, 2).with("name", "newer"));
    String message = catchThrowable(() -> send(renamed)).getMessage();

    db.execute(message.substring(message.indexOf("UPDATE"), message.lastIndexOf('.')));
    send(renamed);

    assertThat(users()).containsExactly("(1,newer)");
  }

  @Test
  void anotherLogCanTakeTheKeysThatATruncateGaveUp() {
    send(in("eu", row("a", 1, 50)), in("us", row("b", 2, 1)));
    send(in("eu", truncate("a").at(60)));
    send(in("us", row("b", 1, 2)));
    send(in("eu", row("a", 1, 50)), in("eu", truncate("a").at(60)));

    assertThat(users()).containsExactly("(1,b)", "(2,b)");
  }

  @Test
  void aSourceColumnInTheKeyKeepsOverlappingKeysApart() {
    db.execute(
        "DROP TABLE users; CREATE TABLE users (shard text, id int, name text, PRIMARY KEY (shard, id))");
    sink = sink().sourceColumn("shard", "{database}");

    send(
        in("eu", row("users", 1, 9)),
        in("us", row("users", 1, 1)),
        in("eu", row("users", 2, 10)),
        in("us", row("users", 2, 2)));
    send(in("us", delete("users", 1).at(3)));
    assertThat(users()).containsExactly("(eu,1,users)", "(eu,2,users)", "(us,2,users)");

    send(in("eu", truncate("users").at(11)));
    assertThat(users()).containsExactly("(us,2,users)");
  }

  @Test
  void aSourceColumnOutsideTheKeyFollowsAMovedRow() {
    db.execute("ALTER TABLE users ADD came_from text");
    sink.sourceColumn("came_from");

    send(row("b", 1, 3), row("a", 1, 1), delete("a", 1).at(2));

    assertThat(users()).containsExactly("(1,b,test.test.public.b)");
    assertThat(read(sink.build(), row("b", 1, 3)).differing()).isEmpty();
  }

  @Test
  void aCreatedTableHasTheSourceColumnInItsKey() {
    sink = sink().target("made").createTables().sourceColumn("shard", "{table}");

    from(MemorySource.of(insert("a", 1), insert("b", 1)))
        .map(
            change ->
                change.mapRows(
                    row -> row.withTypes(Schema.of(Map.of("id", ColumnType.parse("int"))))))
        .to(sink.build())
        .run()
        .block();

    assertThat(values("SELECT m FROM made m ORDER BY m")).containsExactly("(1,a)", "(1,b)");
  }

  @Test
  void refusesASourceColumnThatIsMissingOrTaken() {
    sink.sourceColumn("shard");
    assertThatThrownBy(() -> send(row("a", 1, 1)))
        .hasMessageContaining("lacks shard, its sourceColumn");
    sink.sourceColumn("name");
    assertThatThrownBy(() -> send(row("a", 1, 1))).hasMessageContaining("column name of their own");
    assertThatThrownBy(() -> sink.sourceColumn("shard", "{id}"))
        .isInstanceOf(IllegalArgumentException.class);
  }

  @Test
  void aTableThatOnlyHasTheTargetsNameDoesNotShareIt() {
    sink = sink().targetFor("clients", "users");
    send(row("users", 1, 1));

    assertThatThrownBy(() -> send(row("clients", 2, 2)))
        .hasMessageContaining("name that target for both");
    sink.targetFor("users", "users");
    send(row("clients", 2, 2));
    assertThat(users()).hasSize(2);
  }

  @Test
  void clearingOneTablesGuardsLeavesTheOthers() {
    send(row("a", 1, 5));
    send(truncate("b").at(4), row("b", 2, 5));
    Sink open = sink.build();

    open.open()
        .then(Mono.defer(() -> open.copy().clearGuards(row("b", 2, 5).toChange().table())))
        .then(open.close())
        .block();
    send(row("a", 1, 1).with("name", "older"), row("b", 2, 1).with("name", "older"));

    assertThat(users()).containsExactly("(1,a)", "(2,older)");
  }

  @Test
  void aTruncatedShardsRowIsNotTakenForALostOne() {
    send(row("a", 1, 1));
    send(row("b", 2, 2), truncate("b").at(3));
    Sink open = sink.build();
    RowProbe probe = open.marks().probe();

    List<RowProbe.Stored> stored =
        Mono.usingWhen(
                open.open().thenReturn(open),
                opened ->
                    probe
                        .locate(List.of(row("a", 1, 1).toChange(), row("b", 2, 2).toChange()))
                        .flatMap(probe::find),
                Sink::close)
            .block();

    assertThat(stored.get(0).row()).isNotNull();
    assertThat(stored.get(1).deletion().version()).isEqualTo(row("b", 2, 2).toChange().version());
  }
}
