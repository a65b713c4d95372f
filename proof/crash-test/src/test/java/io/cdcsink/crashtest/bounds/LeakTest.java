package io.cdcsink.crashtest.bounds;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.sun.management.UnixOperatingSystemMXBean;
import io.cdcsink.CdcPipeline;
import io.cdcsink.RunningPipeline;
import io.cdcsink.crashtest.harness.Proxy;
import io.cdcsink.postgres.PostgresSink;
import io.cdcsink.sink.Delivery;
import io.cdcsink.sink.Sink;
import io.cdcsink.status.RunSummary;
import io.cdcsink.testkit.server.KafkaServer;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** What is left of a pipeline after it has closed. */
@Timeout(value = 20, unit = TimeUnit.MINUTES)
class LeakTest {
  private static final Duration LIMIT = Duration.ofMinutes(1);

  /** Pools of a fixed size that the whole JVM shares. */
  private static final Pattern SHARED =
      Pattern.compile("(parallel|boundedElastic|reactor-tcp|ForkJoinPool|awaitility).*");

  private final Endpoints endpoints = Endpoints.create(1);
  private final MeterRegistry meters = new SimpleMeterRegistry();
  @TempDir private Path folder;

  @Test
  void startingAndClosingLeavesNoThreadConnectionOrMeter() {
    int warmUp = 4;
    IntStream.range(0, warmUp).forEach(this::cycle);
    Set<Thread> threads = Thread.getAllStackTraces().keySet();
    long files = openFiles();
    List<Meter> kept = meters.getMeters();

    int cycles = Endpoints.FULL ? 100 : 12;
    IntStream.range(warmUp, warmUp + cycles).forEach(this::cycle);

    await()
        .atMost(LIMIT)
        .untilAsserted(
            () -> {
              assertThat(Thread.getAllStackTraces().keySet())
                  .filteredOn(
                      thread ->
                          !threads.contains(thread) && !SHARED.matcher(thread.getName()).matches())
                  .isEmpty();
              assertThat(openFiles()).isLessThanOrEqualTo(files);
            });
    assertThat(meters.getMeters())
        .containsExactlyInAnyOrderElementsOf(kept)
        // Counts outlive a run. This registry shows their buckets as gauges.
        .filteredOn(meter -> !meter.getId().getName().endsWith(".histogram"))
        .noneMatch(Gauge.class::isInstance);
    System.out.printf(
        "%d cycles: open files and sockets %d, then %d; meters %d, then %d%n",
        cycles, files, openFiles(), kept.size(), meters.getMeters().size());
  }

  /** In turn: closed after some work (twice), closed while it opens, and failing to open. */
  private void cycle(int number) {
    List<Sink> sinks = endpoints.sinks();
    if (number % 4 == 3) {
      sinks.add(PostgresSink.builder(endpoints.postgres() + "_missing").name("wrong").build());
    }
    CdcPipeline.Builder pipeline =
        CdcPipeline.from(endpoints.source().property("fetch.max.wait.ms", 20).build())
            .dedupe()
            .metrics(meters)
            .deadLetters(endpoints.queues(folder).get(1))
            .checkpoints(endpoints.stores(folder).get(number % 3));
    try (RunningPipeline run = Endpoints.to(pipeline, sinks).start()) {
      if (number % 4 < 2) {
        endpoints.publish(Stream.of(MeasuredMain.record(endpoints.name(), number, "x")), "none");
        await()
            .atMost(LIMIT)
            .pollInterval(Duration.ofMillis(10))
            .until(() -> run.summary().records() > 0);
      } else if (number % 4 == 3) {
        assertThatThrownBy(() -> run.completion().block())
            .hasMessageContaining("Cannot start sink wrong");
      }
    }
  }

  /** Sockets and selectors count too. */
  private static long openFiles() {
    return ((UnixOperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean())
        .getOpenFileDescriptorCount();
  }

  @Test
  void aShutdownEndsAndLetsGoWhenEveryRealSinkHangs() {
    try (var proxied = new Proxied(endpoints)) {
      List<Proxy> proxies = proxied.proxies();
      // No write ever times out, so only the shutdown's own limits can end the run.
      RunningPipeline run =
          Endpoints.to(
                  CdcPipeline.from(endpoints.source().build())
                      .delivery(Delivery.defaults().withWriteTimeout(Duration.ofHours(1)))
                      .shutdownTimeout(Duration.ofMillis(500)),
                  proxied.endpoints().sinks())
              .start();
      await().atMost(LIMIT).until(() -> run.health().isUp());
      proxies.forEach(Proxy::loseReplies);
      endpoints.publish(Stream.of(MeasuredMain.record(endpoints.name(), 1, "x")), "none");
      await().atMost(LIMIT).until(() -> run.summary().records() == 1);

      long began = System.nanoTime();
      run.stop();
      RunSummary summary = run.completion().block(LIMIT);

      System.out.printf(
          "shutdown with hung sinks: %d ms%n", (System.nanoTime() - began) / 1_000_000);
      assertThat(summary.sink("redis").unfinished()).isOne();
      assertThat(KafkaServer.shared().committed(endpoints.name())).isZero();
      await()
          .atMost(Duration.ofSeconds(40))
          .untilAsserted(() -> assertThat(proxies).extracting(Proxy::connections).containsOnly(0));
    }
  }
}
