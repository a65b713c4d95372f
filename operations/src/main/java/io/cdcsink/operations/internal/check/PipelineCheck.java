package io.cdcsink.operations.internal.check;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.cdcsink.change.Change;
import io.cdcsink.change.ColumnType;
import io.cdcsink.change.Table;
import io.cdcsink.check.Finding;
import io.cdcsink.checkpoint.Checkpoint;
import io.cdcsink.checkpoint.CheckpointStore;
import io.cdcsink.deadletter.DeadLetterQueue;
import io.cdcsink.failure.SetupException;
import io.cdcsink.internal.shared.RefillAdvice;
import io.cdcsink.internal.tools.DocumentsView;
import io.cdcsink.internal.tools.PipelineView;
import io.cdcsink.internal.tools.SinkView;
import io.cdcsink.internal.tools.StartCheck;
import io.cdcsink.operations.internal.log.Logs;
import io.cdcsink.sink.Sink;
import io.cdcsink.source.Partition;
import io.cdcsink.source.SourceCheckpoints;
import io.cdcsink.source.SourceLog;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** One check of a whole pipeline. The servers are asked side by side, so their waits overlap. */
public final class PipelineCheck {
  private static final Duration CLOSE_TIMEOUT = Duration.ofSeconds(5);

  private final PipelineView pipeline;
  private final Map<String, Set<Finding>> bySubject = new LinkedHashMap<>();
  private final Samples samples;

  public PipelineCheck(PipelineView pipeline) {
    this.pipeline = pipeline;
    samples = new Samples(pipeline, about("the source"), about("the pipeline"));
  }

  /** Blocks. */
  public List<Finding> run() {
    ExecutorService threads = Executors.newCachedThreadPool();
    try {
      CompletableFuture<StartCheck> start =
          CompletableFuture.supplyAsync(this::checkSource, threads);
      List<CompletableFuture<?>> parts = new ArrayList<>();
      for (SinkView sink : sinks()) {
        Consumer<Finding> findings = about("sink " + sink.name());
        parts.add(CompletableFuture.runAsync(() -> checkSink(sink, start, findings), threads));
      }
      DeadLetterQueue queue = pipeline.deadLetters();
      if (queue != null) {
        PartCheck.of(queue::check).findings().forEach(about("the dead-letter queue"));
      }
      parts.forEach(CompletableFuture::join);
      start.join().ofCheckpoints().forEach(about("the pipeline"));
      return bySubject.values().stream().flatMap(Set::stream).toList();
    } finally {
      threads.shutdown();
    }
  }

  /** The types that the sampled rows have. */
  public Set<ColumnType.Kind> columnKinds() {
    return samples.columnKinds();
  }

  private synchronized Consumer<Finding> about(String subject) {
    Set<Finding> own =
        bySubject.computeIfAbsent(subject, s -> Collections.synchronizedSet(new LinkedHashSet<>()));
    return finding -> own.add(finding.about(subject));
  }

  private Collection<SinkView> sinks() {
    Map<String, SinkView> byName = new LinkedHashMap<>();
    pipeline.sinks().forEach(sink -> byName.put(sink.name(), sink));
    documentSinks().forEach(sink -> byName.putIfAbsent(sink.name(), sink));
    return byName.values();
  }

  private List<SinkView> documentSinks() {
    DocumentsView documents = pipeline.documents();
    return documents == null ? List.of() : documents.stage().sinks();
  }

  private StartCheck checkSource() {
    CheckpointStore store = pipeline.checkpointStore();
    Map<String, Checkpoint> stored = store == null ? null : checkStore(store);
    PartCheck source =
        PartCheck.of(() -> pipeline.source().check(pipeline.name(), store != null, stored));
    source.findings().forEach(about("the source"));
    List<Partition> partitions = new ArrayList<>();
    if (source.wasReached()) {
      try (SourceCheckpoints log = Logs.openCheckpoints(pipeline)) {
        Map<String, Checkpoint> checkpoints =
            store != null ? requireNonNullElse(stored, Map.of()) : ownCheckpoints(log, source);
        partitions.addAll(partitions(log, checkpoints));
        samples.take(log instanceof SourceLog records ? records : null, checkpoints);
      } catch (RuntimeException e) {
        about("the source").accept(Finding.problem(SinkView.reason(e) + "."));
      }
    } else {
      about("the pipeline")
          .accept(Finding.notChecked("Its names, keys, types and checkpoints need the source."));
    }
    return new StartCheck(pipeline, partitions);
  }

  /** The source's own check has said why, if they cannot be read. */
  private Map<String, Checkpoint> ownCheckpoints(
      @Nullable SourceCheckpoints log, PartCheck source) {
    try {
      return Logs.checkpointsOrNone(pipeline, log);
    } catch (SetupException e) {
      if (!source.hasProblem()) {
        throw e;
      }
      return Map.of();
    }
  }

  /** Null if its checkpoints are unknown. */
  private @Nullable Map<String, Checkpoint> checkStore(CheckpointStore store) {
    Consumer<Finding> findings = about("the checkpoint store");
    PartCheck check = PartCheck.of(store::check);
    close(store::close);
    check.findings().forEach(findings);
    if (!check.isConnected() || check.hasProblem()) {
      return null;
    }
    Map<String, Checkpoint> stored = new HashMap<>();
    PartCheck read =
        PartCheck.of(
            () -> store.peek(pipeline.name()).doOnNext(stored::putAll).thenMany(Flux.empty()));
    read.findings().forEach(findings);
    return read.wasReached() ? stored : null;
  }

  /** Those that have a checkpoint. It also reports the gaps of a log. */
  private List<Partition> partitions(
      @Nullable SourceCheckpoints source, Map<String, Checkpoint> checkpoints) {
    List<Partition> partitions = new ArrayList<>();
    if (!(source instanceof SourceLog log)) {
      checkpoints.forEach((name, kept) -> partitions.add(new Partition(name, "", kept)));
      return partitions;
    }
    Set<String> gaps = log.gaps(checkpoints);
    Set<String> expired = new TreeSet<>();
    for (SourceLog.Extent extent : log.extents()) {
      Checkpoint kept = checkpoints.get(extent.partition());
      if (kept != null && !gaps.contains(extent.partition())) {
        partitions.add(
            new Partition(
                extent.partition(), extent.logId(), kept, extent.whole() ? 0 : extent.first()));
      } else if (kept == null && !extent.whole()) {
        expired.add(extent.partition());
      }
    }
    if (!gaps.isEmpty()) {
      about("the source")
          .accept(
              Finding.problem(
                  "The log of %s was re-created, or has lost changes that the pipeline has not read.%s"
                      .formatted(Samples.some(gaps), RefillAdvice.AFTER_GAP)));
    }
    if (!expired.isEmpty()) {
      about("the source")
          .accept(
              Finding.advice(
                  "The oldest records of %s are gone, so a new copy may lack rows. To add them, run: cdcsink backfill PIPELINE.yaml"
                      .formatted(Samples.some(expired))));
    }
    return partitions;
  }

  /** Connects at once, and checks again when the source has given its changes. */
  private void checkSink(
      SinkView view, CompletableFuture<StartCheck> start, Consumer<Finding> findings) {
    Sink sink = view.sink();
    PartCheck check = PartCheck.of(() -> sink.check(pipeline.source(), List.of()));
    try {
      check.findings().forEach(findings);
      StartCheck checkpoints = start.join();
      List<Change> changes = new ArrayList<>();
      if (pipeline.sinks().contains(view)) {
        changes.addAll(samples.shapedFor(view, findings));
      }
      documentSinks().stream()
          .filter(each -> each.name().equals(view.name()))
          .flatMap(
              each ->
                  requireNonNull(pipeline.documents()).names().stream()
                      .map(Table::named)
                      .filter(each::takes))
          .forEach(document -> changes.add(Samples.withNoRow(document)));
      if (check.isConnected()) {
        close(sink::close);
        check = PartCheck.of(() -> sink.check(pipeline.source(), changes));
        check.findings().forEach(findings);
      }
      if (check.isConnected()) {
        checkpoints.ofMarks(view).forEach(findings);
      }
    } finally {
      close(sink::close);
    }
  }

  private static void close(Supplier<Mono<Void>> close) {
    Mono.defer(close).timeout(CLOSE_TIMEOUT).onErrorComplete().block();
  }
}
