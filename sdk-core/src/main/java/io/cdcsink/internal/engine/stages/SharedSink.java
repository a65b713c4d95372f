package io.cdcsink.internal.engine.stages;

import io.cdcsink.internal.lookup.ForwardingSink;
import io.cdcsink.sink.Batch;
import io.cdcsink.sink.Marks;
import io.cdcsink.sink.Outcome;
import io.cdcsink.sink.Sink;
import io.cdcsink.source.Source;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/** One stage's use of a sink that the other stage may use too. */
final class SharedSink extends ForwardingSink {
  private final SharedConnection connection;
  private final @Nullable Marks marks;
  private final Function<List<Outcome>, Mono<Void>> afterWrite;

  private SharedSink(
      Sink sink,
      SharedConnection connection,
      @Nullable Marks marks,
      Function<List<Outcome>, Mono<Void>> afterWrite) {
    super(sink);
    this.connection = connection.share();
    this.marks = marks;
    this.afterWrite = afterWrite;
  }

  static SharedSink of(Sink sink, Source source) {
    var connection = new SharedConnection(() -> sink.open(source), sink::close);
    return new SharedSink(sink, connection, sink.marks(), outcomes -> Mono.empty());
  }

  /** The second stage's use. {@code first} is the first stage's, if the sink gets tables too. */
  static SharedSink ofDocuments(
      Sink sink,
      Source source,
      @Nullable SharedSink first,
      Function<List<Outcome>, Mono<Void>> afterWrite) {
    return first == null
        ? new SharedSink(
            sink,
            new SharedConnection(() -> sink.open(source), sink::close),
            sink.marks(),
            afterWrite)
        : new SharedSink(sink, first.connection, first.marks, afterWrite);
  }

  @Override
  public Mono<List<Outcome>> write(Batch batch) {
    return sink.write(batch).delayUntil(afterWrite);
  }

  @Override
  public Mono<Void> open() {
    return connection.open();
  }

  @Override
  public Mono<Void> open(Source stagesSource) {
    return open();
  }

  @Override
  public @Nullable Marks marks() {
    return marks;
  }

  @Override
  public Mono<Void> close() {
    return connection.close();
  }
}
