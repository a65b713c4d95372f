package io.cdcsink.crashtest.bounds;

import static io.cdcsink.crashtest.bounds.Endpoints.FULL;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cdcsink.crashtest.harness.ChildJvm;
import io.cdcsink.crashtest.harness.Proxy;
import io.cdcsink.source.SourceRecord;
import io.cdcsink.testkit.server.KafkaServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** G6 and G7 in a JVM with a 256 MB heap, which ends if that runs out. */
@Timeout(value = 40, unit = TimeUnit.MINUTES)
class MemoryTest {
  private static final int SAMPLES = 10;
  private static final int SLACK_MEGABYTES = 8;
  private static final Duration STEP_LIMIT = Duration.ofMinutes(5);

  private Process child;

  @AfterEach
  void killChild() {
    if (child != null) {
      child.destroyForcibly();
    }
  }

  @Test
  void distinctKeysWithDedupe() throws IOException {
    int keys = FULL ? 10_000_000 : 600_000;
    start(String.valueOf(keys));

    staysFlatWhileItApplies("distinct keys", keys);
  }

  /** A partition's share of the backlog is far below every limit, so only a shared limit holds. */
  @Test
  void aSinkIsDownWhileABacklogWaitsInManyPartitions() throws IOException {
    int backlog = FULL ? 1_000_000 : 60_000;
    Endpoints endpoints = Endpoints.create(100);
    try (var proxied = new Proxied(endpoints)) {
      Proxy redis = proxied.proxies().get(2);
      start(proxied.endpoints().words(FULL ? "3" : "1"));
      await().atMost(STEP_LIMIT).until(() -> ask("up") == 1);
      redis.cut();
      endpoints.publish(rows(endpoints, backlog, "x".repeat(300)), "none");
      await().atMost(STEP_LIMIT).until(() -> ask("buffer") >= 100 && ask("failedAt") > 0);

      long read = ask("read");
      long before = ask("heap");
      // The engine is alive, and would have read on, if it has tried the sink again.
      long later = ask("failedAt") + (FULL ? 60_000 : MeasuredMain.LONGEST_BACKOFF.toMillis());
      await().atMost(STEP_LIMIT).until(() -> ask("failedAt") > later);
      assertThat(ask("read")).isEqualTo(read);
      long after = ask("heap");
      System.out.printf(
          "sink down: %,d of %,d read; live MB %d, then %d%n", read, backlog, before, after);
      assertThat(read).isLessThan(backlog / 2);
      assertThat(after).isLessThan(before + 2 * SLACK_MEGABYTES);

      redis.heal();
      if (FULL) {
        staysFlatWhileItApplies("backlog", backlog);
      } else {
        // Too few to fill the memory of dedupe(), which grows until then.
        await().atMost(STEP_LIMIT).until(() -> ask("applied") == backlog);
      }
      await()
          .atMost(STEP_LIMIT)
          .until(() -> KafkaServer.shared().committed(endpoints.name()) == backlog);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"avro", "trickle"})
  void aFullBufferTakesLittleMoreThanItsLimit(String stream) throws IOException {
    start(OutageMain.class, stream);

    await().atMost(STEP_LIMIT).until(() -> ask("buffer") >= 100);

    long live = ask("heap");
    System.out.printf("%s in an outage: %,d read; live MB %d%n", stream, ask("read"), live);
    assertThat(live).isLessThan(80);
  }

  @Test
  void rowsOfFifteenMegabytesIntoThreeSinks() throws IOException {
    int count = 6;
    Endpoints endpoints = Endpoints.create(1);
    endpoints.allowLargeRecords();
    endpoints.publish(rows(endpoints, count, "x".repeat(15_000_000)), FULL ? "none" : "zstd");
    start(endpoints.words("3"));

    await().atMost(STEP_LIMIT).until(() -> ask("applied") == count);
  }

  /** Compressed, a whole heap of them fits in one fetch. */
  @ParameterizedTest
  @MethodSource("compressions")
  void rowsOfOneMegabyte(String compression) throws IOException {
    int count = FULL ? 1_000 : 300;
    Endpoints endpoints = Endpoints.create(4);
    endpoints.publish(rows(endpoints, count, "x".repeat(1_000_000)), compression);
    start(endpoints.words(FULL ? "3" : "2"));

    staysFlatWhileItApplies("1 MB rows, compression " + compression, count);
  }

  static List<String> compressions() {
    return FULL ? List.of("zstd", "none") : List.of("zstd");
  }

  /** A leak shows only once the rows would fill the heap, which takes too long for every build. */
  @Test
  @EnabledIfSystemProperty(named = "bounds", matches = "full")
  void aThousandPartitions() throws IOException {
    int partitions = 1_000;
    int count = 1_000_000;
    Endpoints endpoints = Endpoints.create(partitions);
    endpoints.publish(rows(endpoints, count, "x".repeat(300)), "none");
    start(endpoints.words("1"));

    staysFlatWhileItApplies(partitions + " partitions", count);
    await()
        .atMost(STEP_LIMIT)
        .until(() -> KafkaServer.shared().committed(endpoints.name()) == count);
  }

  private static Stream<SourceRecord> rows(Endpoints endpoints, int count, String body) {
    return IntStream.range(0, count)
        .mapToObj(id -> MeasuredMain.record(endpoints.name(), id, body));
  }

  /**
   * Buffers fill and empty, so a leak shows as the lowest late sample above the highest early one.
   */
  private void staysFlatWhileItApplies(String what, long count) throws IOException {
    List<Long> live = new ArrayList<>();
    for (int sample = 1; sample <= SAMPLES; sample++) {
      long wanted = count * sample / SAMPLES;
      await()
          .atMost(STEP_LIMIT)
          .pollInterval(Duration.ofMillis(20))
          .until(() -> ask("applied") >= wanted);
      live.add(ask("heap"));
    }
    System.out.printf("%s: %,d applied; live MB at each tenth %s%n", what, count, live);
    assertThat(Collections.min(live.subList(SAMPLES - 3, SAMPLES)))
        .isLessThan(Collections.max(live.subList(0, SAMPLES / 2)) + SLACK_MEGABYTES);
    assertThat(ask("applied")).isEqualTo(count);
  }

  private void start(String... arguments) throws IOException {
    start(MeasuredMain.class, arguments);
  }

  private void start(Class<?> main, String... arguments) throws IOException {
    child = ChildJvm.of(main, List.of(), arguments).redirectError(log().toFile()).start();
  }

  private static Path log() {
    return Path.of("target", "measured.log");
  }

  private long ask(String question) throws IOException {
    if (child.isAlive()) {
      child.outputWriter(UTF_8).append(question).append('\n').flush();
    }
    String answer = child.inputReader(UTF_8).readLine();
    if (answer == null || !answer.matches("\\d+")) {
      throw new AssertionError("The child ended: " + answer + "\n" + Files.readString(log()));
    }
    return Long.parseLong(answer);
  }
}
