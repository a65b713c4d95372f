package io.cdcsink.crashtest.bounds;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cdcsink.CdcPipeline;
import io.cdcsink.RunningPipeline;
import io.cdcsink.sink.Delivery;
import io.cdcsink.sink.Sink;
import io.cdcsink.source.FluxSource;
import io.cdcsink.source.SourceRecord;
import io.cdcsink.status.SinkStatus;
import io.cdcsink.status.SinkSummary;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryType;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** A pipeline with default limits that answers questions about itself, one to a line. */
final class MeasuredMain {
  /** So that a sink that is back does not stand idle for seconds. */
  static final Duration LONGEST_BACKOFF = Duration.ofMillis(200);

  private MeasuredMain() {}

  /**
   * Takes a number of keys to make up; or {@link Endpoints}, and how many of its copies to write.
   */
  public static void main(String[] args) throws IOException {
    serve(args.length == 1 ? distinctKeys(Integer.parseInt(args[0])) : fromKafka(args));
  }

  static void serve(CdcPipeline pipeline) throws IOException {
    RunningPipeline run = pipeline.start();
    run.completion().subscribe(summary -> {}, error -> System.exit(1));
    var questions = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    for (String question; (question = questions.readLine()) != null; ) {
      System.out.println(answer(run, question));
    }
    run.close();
    System.exit(0);
  }

  private static long answer(RunningPipeline run, String question) {
    return switch (question) {
      case "up" -> run.health().isUp() ? 1 : 0;
      case "read" -> run.summary().records();
      case "applied" ->
          run.summary().sinks().values().stream()
              .mapToLong(SinkSummary::applied)
              .min()
              .orElseThrow();
      case "buffer" ->
          (long)
              (100
                  * run.sinks().values().stream()
                      .mapToDouble(SinkStatus::bufferUsage)
                      .max()
                      .orElse(0));
      case "failedAt" ->
          run.sinks().values().stream()
              .map(SinkStatus::lastErrorTime)
              .filter(Objects::nonNull)
              .mapToLong(Instant::toEpochMilli)
              .max()
              .orElse(0);
      default -> liveMegabytes();
    };
  }

  private static long liveMegabytes() {
    System.gc();
    return ManagementFactory.getMemoryPoolMXBeans().stream()
            .filter(pool -> pool.getType() == MemoryType.HEAP)
            .mapToLong(pool -> pool.getCollectionUsage().getUsed())
            .sum()
        >> 20;
  }

  private static CdcPipeline distinctKeys(int count) {
    return CdcPipeline.from(
            FluxSource.of(Flux.range(0, count).map(id -> record("keys", id, "small"))))
        .dedupe()
        .to(Sink.of("nowhere", batch -> Mono.empty()));
  }

  private static CdcPipeline fromKafka(String[] args) {
    Endpoints endpoints = Endpoints.parse(args);
    return Endpoints.to(
        CdcPipeline.from(endpoints.source().build())
            .delivery(Delivery.defaults().withBackoff(LONGEST_BACKOFF, LONGEST_BACKOFF))
            .dedupe(),
        endpoints.copies().subList(0, Integer.parseInt(args[5])));
  }

  /** By hand, since millions are needed. */
  static SourceRecord record(String table, int id, String body) {
    String key = "{\"id\":\"" + id + "\"";
    return SourceRecord.of(
        table,
        key + "}",
        "{\"op\":\"c\",\"after\":"
            + key
            + ",\"n\":1,\"body\":\""
            + body
            + "\"},\"source\":{\"connector\":\"postgresql\",\"name\":\"test\",\"db\":\"test\",\"schema\":\"public\",\"table\":\""
            + table
            + "\",\"ts_ms\":1,\"lsn\":"
            + (id + 1)
            + "}}");
  }
}
