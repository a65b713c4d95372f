package io.cdcsink.kafka.sink.internal.client;

import io.cdcsink.check.Finding;
import io.cdcsink.source.Source;
import java.util.List;
import java.util.function.Supplier;
import reactor.core.publisher.Flux;

/** Connects, and looks at the topics that a sink would write to. It creates none. */
public final class TopicsCheck {
  private TopicsCheck() {}

  /** {@code names} may throw as a write would. */
  public static Flux<Finding> of(
      ClientSettings settings, Source source, Supplier<List<String>> names) {
    return Finding.blocking(
            findings -> {
              try (var topics = new Topics(settings, source)) {
                topics.connect();
                List<String> written = names.get();
                written.forEach(
                    topic -> Finding.attempt(findings, () -> topics.refuseIfRead(topic)));
                var unused = topics.find(written); // refused unless the user may describe them
              }
            })
        .onErrorMap(RuntimeException.class, error -> SinkFailures.of(error, settings.servers()));
  }
}
