package io.cdcsink.crashtest.bounds;

import static org.assertj.core.api.Assertions.assertThat;

import io.cdcsink.CdcPipeline;
import io.cdcsink.RunningPipeline;
import io.cdcsink.change.Change;
import io.cdcsink.change.Row;
import io.cdcsink.checkpoint.CheckpointStore;
import io.cdcsink.crashtest.harness.ChildJvm;
import io.cdcsink.crashtest.harness.Proxy;
import io.cdcsink.crashtest.harness.Waits;
import io.cdcsink.deadletter.DeadLetterQueue;
import io.cdcsink.failure.CdcException;
import io.cdcsink.kafka.KafkaSource;
import io.cdcsink.sink.Batch;
import io.cdcsink.sink.Delivery;
import io.cdcsink.sink.Sink;
import io.cdcsink.source.SourceRecord;
import io.cdcsink.status.SinkStatus;
import io.cdcsink.testkit.TestChange;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.slf4j.LoggerFactory;

/**
 * Takes rows through every kind of sink, checkpoint store and dead-letter queue, and through the
 * usual failures. It prints all that a pipeline has to say. Every key and value holds {@link
 * #SECRET}.
 */
final class EveryComponent {
  static final String SECRET = "s3cret";

  private final Endpoints endpoints;
  private final Path folder;
  private final MeterRegistry meters = new SimpleMeterRegistry();
  private long lsn;

  EveryComponent(Endpoints endpoints, Path folder) {
    this.endpoints = endpoints;
    this.folder = folder;
  }

  /** Runs a main class that takes {@link Endpoints} and a folder, and gives all that it printed. */
  static String inChild(Class<?> main, List<String> options, Endpoints endpoints, Path folder)
      throws Exception {
    Path log = Path.of("target", main.getName() + ".log");
    Process child =
        ChildJvm.of(main, options, endpoints.words(folder.toString()))
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    try {
      assertThat(child.waitFor()).as("the exit status; see %s", log).isZero();
      return Files.readString(log);
    } finally {
      child.destroyForcibly();
    }
  }

  void run() {
    endpoints.publish(
        Stream.of(
            row(1).with("n", 1).toRecord(),
            row(1).with("n", 2).with("body", TestChange.UNCHANGED).toRecord(),
            TestChange.delete(endpoints.name(), SECRET + 2).at(++lsn).toRecord(),
            TestChange.truncate(endpoints.name()).at(++lsn).toRecord(),
            row(3).with("n", 3).toRecord(),
            row(4).with("n", SECRET).toRecord(),
            row(5).with("body", SECRET + "\0").toRecord(),
            row(6).with("body", TestChange.UNCHANGED).toRecord(),
            row(7)
                .with("id", SECRET.repeat(100))
                .key(Row.of(Map.of("id", SECRET.repeat(100))))
                .toRecord(),
            row(8).with("body", "throw " + SECRET).toRecord(),
            SourceRecord.of(endpoints.name(), SECRET, "{" + SECRET),
            SourceRecord.of(endpoints.name(), SECRET, "{\"op\":\"" + SECRET + "\",\"after\":{}}")),
        "none");
    List<CheckpointStore> stores = endpoints.stores(folder);
    for (int i = 0; i < stores.size(); i++) {
      DeadLetterQueue queue = endpoints.queues(folder).get(i % 2);
      show(stores.get(i), queue);
      toItsEnd(
          pipeline(endpoints.source().stopAtEnd()).checkpoints(stores.get(i)).deadLetters(queue),
          endpoints.sinks());
    }
    // With no queue, the first bad change is the run's error.
    toItsEnd(
        pipeline(endpoints.source().groupId(endpoints.name() + "-strict").stopAtEnd()),
        endpoints.copies());
    throughAnOutage();
  }

  private TestChange row(int id) {
    return TestChange.update(endpoints.name(), SECRET + id).at(++lsn).with("body", SECRET);
  }

  CdcPipeline.Builder pipeline(KafkaSource.Builder source) {
    KafkaSource built = source.property("fetch.max.wait.ms", 20).build();
    show(source, built);
    return CdcPipeline.from(built)
        .dedupe()
        .delivery(
            Delivery.defaults()
                .withBackoff(Duration.ofMillis(5), Duration.ofMillis(100))
                .withAttempts(2))
        .metrics(meters)
        .map(EveryComponent::showOrThrow);
  }

  private static Change showOrThrow(Change change) {
    if (change.after() != null && ("throw " + SECRET).equals(change.after().get("body"))) {
      throw new IllegalStateException("Cannot map " + SECRET);
    }
    LoggerFactory.getLogger(EveryComponent.class)
        .info("{} {} {}", change, change.key(), new Batch(List.of(change)));
    return change;
  }

  private void throughAnOutage() {
    try (var proxied = new Proxied(endpoints);
        RunningPipeline run =
            Endpoints.to(
                    pipeline(endpoints.source().groupId(endpoints.name() + "-outage").startAtEnd()),
                    proxied.endpoints().sinks())
                .start()) {
      Waits.until("the start", () -> run.health().isUp());
      proxied.proxies().forEach(Proxy::cut);
      endpoints.publish(Stream.of(row(9).toRecord()), "none");
      Waits.until("the outage", () -> run.sinks().values().stream().noneMatch(SinkStatus::isUp));
      show(run);
      proxied.proxies().forEach(Proxy::heal);
      Waits.until(
          "the recovery",
          () -> run.summary().sinks().values().stream().allMatch(s -> s.applied() == 1));
    }
  }

  void toItsEnd(CdcPipeline.Builder pipeline, List<Sink> sinks) {
    RunningPipeline run = Endpoints.to(pipeline, sinks).start();
    try {
      run.completion().block();
    } catch (CdcException e) {
      showError(e);
    }
    show(sinks);
    show(run);
  }

  private void show(RunningPipeline run) {
    show(run, run.health(), run.summary(), run.sinks(), run.lag(), run.recentDeadLetters());
    show(meters.getMeters().stream().map(Meter::getId).toList());
  }

  /** With its causes and their stack traces. */
  static void showError(Throwable error) {
    LoggerFactory.getLogger(EveryComponent.class).error("Thrown", error);
  }

  static void show(Object... things) {
    System.err.println(Arrays.toString(things));
  }
}
