package io.cdcsink.crashtest;

import static io.cdcsink.crashtest.check.Violation.COUNTED_TWICE;
import static io.cdcsink.crashtest.check.Violation.LOST;
import static io.cdcsink.crashtest.check.Violation.RESURRECTED;
import static io.cdcsink.crashtest.check.Violation.ROLLED_BACK;
import static io.cdcsink.crashtest.check.Violation.WRONG;
import static org.assertj.core.api.Assertions.assertThat;

import io.cdcsink.change.Json;
import io.cdcsink.crashtest.check.Checker;
import io.cdcsink.crashtest.check.Copy;
import io.cdcsink.crashtest.check.Findings;
import io.cdcsink.crashtest.check.History;
import io.cdcsink.crashtest.check.Item;
import io.cdcsink.crashtest.check.Watcher;
import io.cdcsink.crashtest.harness.Servers;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The short form, and then damage to its copies, to see that the checks would have noticed. */
class CrashRunTest {
  private static final long SEED = 1;
  private static final History HISTORY = new History(8_000, SEED);
  private static final List<Fault> FAULTS = Fault.plan(Fault.values().length, SEED);

  @AutoClose private static Servers servers;
  private static CrashRun.Result result;

  @BeforeAll
  @Timeout(value = 20, unit = TimeUnit.MINUTES)
  static void crash() throws Exception {
    servers = new Servers(Servers.Sinks.ELASTICSEARCH);
    try (var run = new CrashRun(servers, HISTORY, 2, SEED, Path.of("target", "crash-test"))) {
      result = run.run(FAULTS);
    }
  }

  @Test
  void noKindOfFaultBreaksAGuarantee() {
    assertThat(FAULTS).containsExactlyInAnyOrder(Fault.values());
    assertThat(result.findings().counts()).as(result.findings().toString()).isEmpty();
    assertThat(result.watched().values()).hasSize(3).allMatch(reads -> reads > HISTORY.keys());
  }

  @ParameterizedTest
  @ValueSource(strings = {"Elasticsearch", "PostgreSQL", "Redis"})
  void theWatcherAndTheCheckerNoticeDamage(String name) throws Exception {
    Copy copy = servers.copies().get(name);
    var watched = new Findings();
    var watcher = new Watcher(name, copy, HISTORY, watched);
    watcher.look(change -> true);
    assertThat(watched.counts()).isEmpty();

    int[] living = keys(key -> !HISTORY.isAbsent(HISTORY.last(key)));
    int deleted = keys(key -> HISTORY.isAbsent(HISTORY.last(key)))[0];
    put(name, firstRow(living[0]));
    put(name, firstRow(deleted));
    put(name, new Item(living[1], HISTORY.last(living[1]), "never written"));
    remove(name, living[2]);

    watcher.look(change -> true);
    assertThat(watched.counts())
        .isEqualTo(Map.of(ROLLED_BACK, 1L, RESURRECTED, 1L, WRONG, 1L, LOST, 1L));

    put(name, new Item(HISTORY.keys(), 1, "a key that the source never had"));
    var checked = new Findings();
    new Checker(HISTORY, checked).checkCopy(name, copy);
    assertThat(checked.counts()).isEqualTo(Map.of(LOST, 2L, RESURRECTED, 1L, WRONG, 2L));

    // A watcher that never saw the newer row still knows that a checkpoint has passed it.
    var late = new Findings();
    new Watcher(name, copy, HISTORY, late).look(change -> true);
    assertThat(late.counts()).isEqualTo(Map.of(LOST, 3L, WRONG, 1L));
  }

  @Test
  void theCheckerNoticesAWrongCount() throws Exception {
    servers.database.execute(
        "UPDATE counts SET times = 2 WHERE change = 5; DELETE FROM counts WHERE change = 6");
    var findings = new Findings();

    new Checker(HISTORY, findings).checkCounter(servers.database);

    assertThat(findings.counts()).isEqualTo(Map.of(COUNTED_TWICE, 1L, LOST, 1L));
  }

  private static int[] keys(IntPredicate wanted) {
    return IntStream.range(0, HISTORY.keys()).filter(wanted).toArray();
  }

  private static Item firstRow(int key) {
    return HISTORY.item(
        IntStream.iterate(1, change -> change + 1)
            .filter(c -> HISTORY.key(c) == key)
            .findFirst()
            .orElseThrow());
  }

  private static void put(String copy, Item item) {
    String json = Json.of(Map.of("id", item.id(), "rev", item.rev(), "body", item.body())).text();
    remove(copy, item.id());
    switch (copy) {
      case "Elasticsearch" -> servers.elasticsearch.call("PUT", "/items/_doc/" + item.id(), json);
      case "Redis" -> servers.redis.command("SET", "items:" + item.id(), json);
      default ->
          servers.database.execute(
              "INSERT INTO items VALUES (%d, %d, '%s')"
                  .formatted(item.id(), item.rev(), item.body()));
    }
  }

  private static void remove(String copy, int key) {
    switch (copy) {
      case "Elasticsearch" -> servers.elasticsearch.request("DELETE", "/items/_doc/" + key, "");
      case "Redis" -> servers.redis.command("DEL", "items:" + key);
      default -> servers.database.execute("DELETE FROM items WHERE id = " + key);
    }
  }
}
