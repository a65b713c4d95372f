package io.cdcsink.operations.internal.deadletters;

import io.cdcsink.change.Change;
import io.cdcsink.deadletter.DeadLetter;
import io.cdcsink.deadletter.DeadLetterQueue;
import io.cdcsink.internal.tools.PipelineView;
import io.cdcsink.internal.tools.SideRun;
import io.cdcsink.internal.tools.SinkView;
import io.cdcsink.operations.Progress;
import io.cdcsink.operations.internal.scratch.Scratch;
import io.cdcsink.sink.Outcome;
import io.cdcsink.source.FluxSource;
import io.cdcsink.source.SourceRecord;
import io.cdcsink.status.RunSummary;
import java.util.HashSet;
import java.util.Set;
import java.util.function.ObjLongConsumer;
import java.util.stream.LongStream;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** One run of the pipeline's own engine, with each of some letters as a record. */
final class RedriveRun implements AutoCloseable {
  private final PipelineView pipeline;
  // The engine reads and fails letters on several threads, so each use of this is synchronized.
  private final Scratch scratch = new Scratch();
  private final Set<String> sinksWanted = new HashSet<>();
  private long size;

  RedriveRun(PipelineView pipeline) {
    this.pipeline = pipeline;
    scratch.update("CREATE TEMP TABLE letters (position INTEGER PRIMARY KEY, number, json)");
    scratch.update("CREATE TEMP TABLE stale (sink, tbl, key, version)");
    scratch.update("CREATE INDEX stale_by_key ON stale (tbl, key)");
  }

  /** {@code number} is the caller's name for the letter. */
  synchronized void add(DeadLetter letter, long number) {
    sinksWanted.addAll(SinkView.names(Letters.sinksOf(pipeline, letter)));
    scratch.update("INSERT INTO letters VALUES (?, ?, ?)", ++size, number, letter.toJson());
  }

  long size() {
    return size;
  }

  /** Blocks until all are sent. {@code failures} takes each new letter and the old one's number. */
  RunSummary run(ObjLongConsumer<DeadLetter> failures, Progress progress) {
    Flux<SourceRecord> letters =
        Flux.fromStream(() -> LongStream.rangeClosed(1, size).boxed())
            .map(position -> LetterFormat.toRecord(position, json(position)))
            .subscribeOn(Schedulers.boundedElastic());
    DeadLetterQueue queue =
        failed ->
            Mono.<Void>fromRunnable(() -> failed.forEach(failure -> report(failure, failures)))
                .subscribeOn(Schedulers.boundedElastic());
    return new SideRun(
            FluxSource.resuming(first -> letters),
            new LetterFormat(pipeline),
            pipeline.sinks().stream().filter(sink -> sinksWanted.contains(sink.name())).toList(),
            LetterFormat::isFor,
            sink -> (change, outcome) -> note(sink, change, outcome),
            queue)
        .run(pipeline, read -> progress.at("redriving", read));
  }

  /** The new letter's records are old letters. */
  private void report(DeadLetter failure, ObjLongConsumer<DeadLetter> failures) {
    failure.records().forEach(old -> failures.accept(failure, number(old.record().offset())));
  }

  private synchronized void note(String sink, Change change, Outcome outcome) {
    if (outcome instanceof Outcome.Stale stale && !stale.guard().deleted()) {
      scratch.update(
          "INSERT INTO stale VALUES (?, ?, ?, ?)",
          sink,
          change.table().toString(),
          change.key().id(),
          change.version().encode());
    }
  }

  /**
   * Visits the upserts that the guard of a live row refused, each as a letter of that one sink and
   * change. The engine may have merged one into a later letter's, which was refused in its place.
   */
  void forEachStale(ObjLongConsumer<DeadLetter> visitor) {
    var format = new LetterFormat(pipeline);
    long count = scratch.count("SELECT count(*) FROM stale") == 0 ? 0 : size;
    for (long position = 1; position <= count; position++) {
      DeadLetter letter = DeadLetter.fromJson(json(position));
      for (Change change : format.upsertsOf(letter)) {
        for (String sink : SinkView.names(Letters.sinksOf(pipeline, letter))) {
          if (wasRefused(sink, change)) {
            visitor.accept(Letters.of(letter, sink, change, letter.records()), number(position));
          }
        }
      }
    }
  }

  private boolean wasRefused(String sink, Change change) {
    return scratch.count(
            "SELECT count(*) FROM stale WHERE sink = ? AND tbl = ? AND key = ? AND version >= ?",
            sink,
            change.table().toString(),
            change.key().id(),
            change.version().encode())
        > 0;
  }

  synchronized String json(long position) {
    return scratch
        .list("SELECT json FROM letters WHERE position = ?", row -> row.getString(1), position)
        .get(0);
  }

  private synchronized long number(long position) {
    return scratch.count("SELECT number FROM letters WHERE position = ?", position);
  }

  @Override
  public synchronized void close() {
    scratch.close();
  }
}
