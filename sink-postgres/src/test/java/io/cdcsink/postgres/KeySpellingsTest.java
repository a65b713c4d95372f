package io.cdcsink.postgres;

import static io.cdcsink.testkit.TestChange.delete;
import static io.cdcsink.testkit.TestChange.insert;
import static io.cdcsink.testkit.TestChange.truncate;
import static io.cdcsink.testkit.TestChange.update;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.cdcsink.change.Row;
import io.cdcsink.failure.MissingRowException;
import io.cdcsink.sink.Outcome;
import io.cdcsink.testkit.MemorySource;
import io.cdcsink.testkit.TestChange;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What the target holds to be one key is one key. */
class KeySpellingsTest extends DatabaseTest {
  private static final String UUID = "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11";

  /** {@code ddl} is the inside of CREATE TABLE, and {@code stored} what becomes of the newer. */
  private record Pair(String ddl, Object older, Object newer, String stored) {}

  private static final List<Pair> PAIRS =
      List.of(
          new Pair("id citext PRIMARY KEY", "User7", "user7", "user7"),
          new Pair("id login PRIMARY KEY", "user7", "USER7", "USER7"),
          new Pair("id citext[] PRIMARY KEY", List.of("A"), List.of("a"), "{a}"),
          new Pair("id text COLLATE blind PRIMARY KEY", "Résumé", "resume", "resume"),
          new Pair("id text); CREATE UNIQUE INDEX ON %1$s (id COLLATE blind", "a", "Á", "Á"),
          new Pair("id char(4) PRIMARY KEY", "ab  ", "ab", "ab"),
          new Pair("id numeric PRIMARY KEY", 70, new BigDecimal("70.0"), "70.0"),
          new Pair("id float8 PRIMARY KEY", new BigDecimal("7.0"), 7, "7"),
          new Pair("id int PRIMARY KEY", "007", new BigDecimal("7.0"), "7"),
          new Pair(
              "id uuid PRIMARY KEY", UUID.toUpperCase(Locale.ROOT), UUID.replace("-", ""), UUID),
          new Pair("id interval PRIMARY KEY", "PT24H", "P1D", "1 day"),
          new Pair("id inet PRIMARY KEY", "10.0.0.1", "10.0.0.1/32", "10.0.0.1/32"),
          new Pair(
              "id timestamp PRIMARY KEY",
              "2026-01-01T12:00:00+02:00",
              "2026-01-01T10:00:00.000Z",
              "2026-01-01 10:00:00"));

  @BeforeEach
  void createTheTypes() {
    db.execute(
        """
        CREATE EXTENSION citext; CREATE DOMAIN login AS citext;
        CREATE COLLATION blind (provider = icu, locale = 'und-u-ks-level1', deterministic = false)
        """);
  }

  @Test
  void theNewestSpellingWinsInOneBatchAndOlderOnesAreRefusedLater() {
    List<TestChange> batch = new ArrayList<>();
    List<TestChange> late = new ArrayList<>();
    List<TestChange> truncates = new ArrayList<>();
    for (int i = 0; i < PAIRS.size(); i++) {
      Pair pair = PAIRS.get(i);
      String table = "t" + i;
      db.execute(("CREATE TABLE %1$s (n int, " + pair.ddl + ")").formatted(table));
      batch.add(insert(table, pair.newer).at(3).with("n", 3));
      batch.add(insert(table, pair.older).at(1).with("n", 1));
      late.add(delete(table, pair.older).at(2));
      truncates.add(truncate(table).at(4));
    }

    assertThat(write(sink().build(), batch)).containsOnly(Outcome.applied());
    assertThat(write(sink().build(), late)).allMatch(Outcome.Stale.class::isInstance);

    String all =
        IntStream.range(0, PAIRS.size())
            .mapToObj(i -> "SELECT id::text || ' ' || n::text COLLATE \"C\" FROM t" + i)
            .collect(joining(" UNION ALL "));
    assertThat(values(all))
        .containsExactlyInAnyOrderElementsOf(
            PAIRS.stream().map(pair -> pair.stored + " 3").toList());
    deliver(truncates.toArray(TestChange[]::new));
    assertThat(values(all)).isEmpty();
  }

  @Test
  void twoSpellingsRaceInLanesAndEveryRowStays() {
    db.execute("CREATE TABLE t (shop int, name citext, PRIMARY KEY (shop, name))");
    List<TestChange> changes = new ArrayList<>();
    for (int i = 0; i < 200; i++) {
      changes.add(insert("t", 0).key(key("User" + i)).at(3 * i + 1));
      changes.add(delete("t", 0).key(key("User" + i)).at(3 * i + 2));
      changes.add(insert("t", 0).key(key("user" + i)).at(3 * i + 3));
    }

    from(MemorySource.of(changes.toArray(TestChange[]::new)))
        .delivery(PERSISTENT.withBatch(20, 1 << 20))
        .to(sink().build())
        .run()
        .block();

    assertThat(values("SELECT name FROM t")).hasSize(200).allMatch(name -> name.startsWith("user"));
    assertThat(reasons()).isEmpty();
  }

  private static Row key(String name) {
    return Row.empty().with("shop", 1).with("name", name);
  }

  @Test
  void aPartialUpdateMergesUnderAnySpellingButTheInsertOfAKeyChangeDoesNot() {
    db.execute("CREATE TABLE t (id citext PRIMARY KEY, body text)");
    write(insert("t", "Ada").with("body", "old"), insert("t", "Bob").with("body", "kept"));

    List<Outcome> outcomes =
        write(
            insert("t", "ada").at(4).with("body", TestChange.UNCHANGED),
            update("t", "bob").at(4).with("body", TestChange.UNCHANGED));

    assertThat(((Outcome.Failed) outcomes.get(0)).cause()).isInstanceOf(MissingRowException.class);
    assertThat(values("SELECT t FROM t")).containsExactlyInAnyOrder("(Ada,old)", "(bob,kept)");
  }

  @Test
  void anIndexThatTellsCasesApartKeepsTwoKeys() {
    db.execute(
        "CREATE TABLE t (id text COLLATE blind); CREATE UNIQUE INDEX ON t (id COLLATE \"C\")");
    write(insert("t", "a"), insert("t", "A"));

    write(delete("t", "a").at(2));

    assertThat(values("TABLE t")).containsExactly("A");
  }

  @Test
  void aKeyThatIsNoValueOfItsTypeFailsAlone() {
    db.execute("CREATE TABLE t (id date PRIMARY KEY)");

    deliver(insert("t", "2026-01-01"), insert("t", "someday"), insert("t", "2026-01-02"));

    assertThat(values("TABLE t")).hasSize(2);
    assertThat(reasons()).singleElement().asString().contains("column id is date");
  }

  @Test
  void guardsFollowAKeyThatBecomesCaseBlindAndBack() {
    db.execute("CREATE TABLE t (id text PRIMARY KEY)");
    write(insert("t", "Ada").at(5));

    db.execute("ALTER TABLE t ALTER id TYPE text COLLATE blind");
    assertThat(write(delete("t", "ADA").at(4))).allMatch(Outcome.Stale.class::isInstance);

    db.execute("ALTER TABLE t ALTER id TYPE text COLLATE \"C\"");
    assertThat(write(delete("t", "Ada").at(4))).allMatch(Outcome.Stale.class::isInstance);
    assertThat(write(insert("t", "ADA").at(4))).containsOnly(Outcome.applied());
  }

  @Test
  void theGuardsThatTheFirstReleaseKeptForEachSpellingAreMerged() throws IOException {
    db.execute(Files.readString(Path.of("src/test/resources/released/0.1.0/copy.sql")));
    db.execute(
        """
        CREATE TABLE users (name citext, at timestamptz, PRIMARY KEY (name, at));
        CREATE TABLE tokens (id uuid PRIMARY KEY);
        INSERT INTO users VALUES ('a"B', '2026-01-01 10:00Z');
        INSERT INTO cdcsink.targets (id, name, key_columns) OVERRIDING SYSTEM VALUE
        VALUES (7, 'public.users', '{name,at}'), (8, 'public.tokens', '{id}');
        INSERT INTO cdcsink.guards (target, format, key, version, deleted_at) VALUES
          (7, 1, '{"A\\"b","2026-01-01T10:00:00Z"}', '%1$s', now()),
          (7, 1, '{"a\\"B","2026-01-01T12:00:00+02:00"}', '%2$s', NULL),
          (8, 1, '%3$s', '%2$s', now());
        INSERT INTO cdcsink.guards (target, format, key, version, deleted_at)
        SELECT 7, 1, format('{"User%%s","2026-01-01T10:00:00Z"}', n), '%2$s', now() FROM generate_series(1, 10001) n
        """
            .formatted(version(2), version(9), UUID.replace("-", "")));

    deliver(truncate("users").at(5));
    List<Outcome> replays =
        write(
            delete("users", 0).key(user("A\"B")).at(8),
            insert("users", 0).key(user("USER9999")).at(8),
            insert("tokens", UUID).at(8));

    assertThat(replays).allMatch(Outcome.Stale.class::isInstance);
    assertThat(values("SELECT name FROM users")).containsExactly("a\"B");
    assertThat(value("SELECT count(*) FROM cdcsink.guards WHERE target = 7")).isEqualTo("10002");
    assertThat(values("SELECT format FROM cdcsink.targets WHERE id > 6 ORDER BY id"))
        .containsExactly("2", "1");
  }

  private static Row user(String name) {
    return Row.empty().with("name", name).with("at", "2026-01-01T10:00:00.000000Z");
  }

  private static String version(long lsn) {
    return insert("t", 0).at(lsn).toChange().version().encode();
  }
}
