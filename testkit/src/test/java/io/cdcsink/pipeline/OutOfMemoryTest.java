package io.cdcsink.pipeline;

import static io.cdcsink.pipeline.Pipelines.order;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Named.named;

import io.cdcsink.failure.SetupException;
import io.cdcsink.failure.UnavailableException;
import io.cdcsink.sink.Sink;
import io.cdcsink.source.FluxSource;
import io.cdcsink.testkit.MemorySink;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

class OutOfMemoryTest {

  static List<Named<Sink>> sinks() {
    var full = new OutOfMemoryError("Java heap space");
    Runnable encode =
        () -> {
          throw full;
        };
    return List.of(
        named("thrown while encoding", Sink.of("copy", batch -> Mono.fromRunnable(encode))),
        named("wrapped by a driver", Sink.of("copy", batch -> Mono.error(new IOException(full)))),
        named(
            "taken for an outage by the sink",
            MemorySink.create()
                .failing(change -> new UnavailableException("no answer", new IOException(full)))));
  }

  @ParameterizedTest
  @MethodSource("sinks")
  void stopsTheRunAndIsNoOutage(Sink sink) {
    var pipeline = Pipelines.from(FluxSource.of(Flux.just(order(1, 1).toRecord()))).to(sink);

    assertThatThrownBy(() -> pipeline.run().block(Duration.ofSeconds(30)))
        .isInstanceOf(SetupException.class)
        .hasMessageContainingAll("out of memory", "-Xmx");
  }
}
