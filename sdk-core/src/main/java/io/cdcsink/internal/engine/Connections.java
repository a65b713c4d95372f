package io.cdcsink.internal.engine;

import io.cdcsink.checkpoint.CheckpointStore;
import io.cdcsink.deadletter.DeadLetterQueue;
import io.cdcsink.failure.SetupException;
import io.cdcsink.internal.engine.plan.Plan;
import io.cdcsink.internal.engine.runtime.Failures;
import io.cdcsink.internal.engine.runtime.Loop;
import io.cdcsink.internal.names.CheckedFormat;
import io.cdcsink.sink.Sink;
import io.cdcsink.source.SourceReader;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import reactor.core.Exceptions;
import reactor.core.publisher.Mono;

/** Opens and closes a run's destinations: its sinks, dead-letter queue and checkpoint store. */
final class Connections {
  private static final Logger log = LoggerFactory.getLogger(Connections.class);
  // A backstop: each client has shorter limits of its own. It includes loading their classes, which
  // takes half a minute on a tenth of a core.
  private static final Duration OPEN_TIMEOUT = Duration.ofSeconds(60);
  private static final Duration CLOSE_TIMEOUT = Duration.ofSeconds(5);

  private final Loop loop;
  private Mono<Void> closeReader = Mono.empty();
  private final List<Connection> all = new ArrayList<>();

  private record Connection(String name, Supplier<Mono<Void>> open, Supplier<Mono<Void>> close) {}

  Connections(Plan plan, Loop loop) {
    this.loop = loop;
    if (plan.format() instanceof CheckedFormat names) {
      all.add(new Connection("the pipeline", names::checkCatalog, Mono::empty));
    }
    for (Plan.Route route : plan.routes()) {
      Sink sink = route.sink();
      all.add(new Connection(route.component(), () -> sink.open(plan.source()), sink::close));
    }
    DeadLetterQueue queue = plan.deadLetters();
    if (queue != null) {
      all.add(new Connection("the dead-letter queue", queue::open, queue::close));
    }
    CheckpointStore store = plan.checkpoints();
    if (store != null) {
      all.add(new Connection("the checkpoint store", store::open, store::close));
    }
  }

  /** At the start an outage cannot be told from a wrong address, so it is not waited out. */
  Mono<Void> open() {
    return Mono.whenDelayError(all.stream().map(this::open).toList())
        .onErrorMap(errors -> Exceptions.unwrapMultipleExcludingTracebacks(errors).get(0));
  }

  private Mono<Void> open(Connection connection) {
    return loop.within(OPEN_TIMEOUT, connection.open)
        .onErrorMap(
            error ->
                new SetupException(
                    "Cannot start %s: %s"
                        .formatted(connection.name, Failures.sentence(Failures.ofIo(error))),
                    error));
  }

  /** Never fails, and ends in bounded time. */
  Mono<Void> close() {
    return Mono.when(all.stream().map(each -> close(each.name, each.close)).toList())
        .and(closeReader);
  }

  /** Takes on the source's reader, in place of a reader that has been closed. */
  void setReader(SourceReader reader) {
    closeReader = close("the source", reader::close).cache();
  }

  /** Like {@link #close()}, for the reader alone. A reader is closed only once. */
  Mono<Void> closeReader() {
    return closeReader;
  }

  private Mono<Void> close(String name, Supplier<Mono<Void>> close) {
    return loop.within(CLOSE_TIMEOUT, close)
        .doOnError(e -> log.warn("Closing {} failed: {}", name, Failures.ofIo(e).getMessage()))
        .onErrorComplete();
  }
}
