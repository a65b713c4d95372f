package io.cdcsink.format;

import static org.assertj.core.api.Assertions.assertThat;

import io.cdcsink.change.Change;
import io.cdcsink.change.Version;
import io.cdcsink.sink.Guard;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Different changes that their producer gives one position, as MariaDB does a transaction's. */
class SharedPositionsTest {
  private static final String MARIADB =
      "'source':{'connector':'mariadb','table':'items','file':'b.000001','pos':%d,'row':%d}";

  private Topic topic = new Topic(Formats.auto());

  private record Event(int key, Integer before, Integer after, int position, int row) {}

  static List<String> places() {
    return List.of(
        MARIADB,
        "'source':{'table':'items','commit_lsn':'00000027:00000758:%04d'}",
        "'source':{'table':'items','scn':'%d','txSeq':1}",
        "'table':'items','version':%d");
  }

  @ParameterizedTest
  @MethodSource("places")
  void eachOutranksTheLastAcrossRestartsAndAReplayIsKnownAgain(String place) {
    List<Event> events =
        List.of(
            new Event(1, null, 0, 9, 0),
            new Event(1, 0, 1, 9, 5),
            new Event(1, 1, 2, 9, 0),
            new Event(1, 2, 3, 9, 0),
            new Event(1, 3, 4, 9, 0));
    List<Change> first = new ArrayList<>();
    for (Event event : events) {
      first.add(decode(place, event));
      topic.restart();
    }
    decode(place, new Event(2, null, 0, 8, 0));

    List<Change> again = events.stream().map(event -> decode(place, event)).toList();

    assertThat(versions(first)).isSorted().doesNotHaveDuplicates().isEqualTo(versions(again));
    assertThat(first.stream().map(Change::id).toList())
        .doesNotHaveDuplicates()
        .isEqualTo(again.stream().map(Change::id).toList());
  }

  @ParameterizedTest
  @MethodSource("places")
  void randomTransactionsEndRightUnderReplaysAndRestarts(String place) {
    for (int seed = 0; seed < 60; seed++) {
      var random = new Random(seed);
      Map<String, Integer> source = new HashMap<>();
      List<Event> events = transactions(random, source);
      topic = new Topic(Formats.auto());
      Map<String, Change> copy = new HashMap<>();

      for (int i = 0, committed = 0; i < events.size(); i++) {
        copy.merge(
            String.valueOf(events.get(i).key),
            decode(place, events.get(i)),
            (stored, next) -> next.version().compareTo(stored.version()) > 0 ? next : stored);
        if (random.nextInt(10) == 0) {
          topic.restart();
          assertThat(topic.state().length()).isLessThan(2000);
        }
        if (random.nextInt(40) == 0) {
          committed += random.nextInt(i + 1 - committed + 1);
          i = committed - 1;
        }
      }

      Map<String, Integer> rows = new HashMap<>();
      copy.forEach((key, last) -> rows.compute(key, (k, none) -> valueOf(last)));
      assertThat(rows).as("seed " + seed).isEqualTo(source);
    }
  }

  @Test
  void aReplayOfALongEventWithItsOwnPositionIsNoNewChange() {
    List<Event> rows = new ArrayList<>();
    for (int row = 0; row < 100; row++) {
      rows.add(new Event(row, 0, 1, 9, row));
    }
    List<Change> first = rows.stream().map(event -> decode(MARIADB, event)).toList();

    assertThat(rows.stream().map(event -> decode(MARIADB, event).id()).toList())
        .isEqualTo(first.stream().map(Change::id).toList());
    assertThat(first.get(99).version()).isEqualTo(Version.of("binlog", 1, 9, 1, 0, 99));
  }

  @Test
  void rowsWithOneValueInTheirVersionColumnGoByArrival() {
    topic = new Topic(Formats.rows().versionFrom(VersionSource.column("v")));
    Change first = topic.one("1", "{'n':1,'v':7}");
    Change second = topic.one("1", "{'n':2,'v':7}");
    topic.restart();

    assertThat(second.version())
        .isStrictlyBetween(first.version(), topic.one("1", "{'n':3,'v':7}").version());
  }

  @Test
  void aKeyChangeThatLeavesItsVersionColumnAloneEndsWithTheInsert() {
    List<Change> changes =
        new Topic(Formats.maxwell().versionFrom(VersionSource.column("v")))
            .all(
                "{'id':'a'}",
                "{'table':'items','type':'update','data':{'id':'a','v':7},'old':{'id':'A'}}");

    assertThat(Guard.of(changes.get(1)).refuses(changes.get(0))).isTrue();
  }

  private static Integer valueOf(Change change) {
    return change.after() == null ? null : change.after().get("n", Integer.class);
  }

  /** Few keys and values, so that rows come back to what they were. */
  private static List<Event> transactions(Random random, Map<String, Integer> rows) {
    List<Event> events = new ArrayList<>();
    for (int position = 4; position < 8; position++) {
      for (int left = random.nextInt(random.nextBoolean() ? 8 : 50); left >= 0; left--) {
        int key = random.nextInt(3);
        Integer before = rows.get(String.valueOf(key));
        Integer after =
            before == null
                ? Integer.valueOf(random.nextInt(3))
                : random.nextInt(4) == 0
                    ? null
                    : Integer.valueOf((before + 1 + random.nextInt(2)) % 3);
        rows.compute(String.valueOf(key), (k, old) -> after);
        events.add(new Event(key, before, after, position, random.nextInt(3)));
      }
    }
    return events;
  }

  private Change decode(String place, Event event) {
    String row = "{'id':" + event.key + ",'n':%d}";
    return topic.one(
        "{'id':" + event.key + "}",
        "{'op':'%s','before':%s,'after':%s,%s}"
            .formatted(
                event.before == null ? "c" : event.after == null ? "d" : "u",
                event.before == null ? null : row.formatted(event.before),
                event.after == null ? null : row.formatted(event.after),
                place.formatted(event.position, event.row)));
  }

  private static List<Version> versions(List<Change> changes) {
    return changes.stream().map(Change::version).toList();
  }
}
