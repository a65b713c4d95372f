package io.cdcsink.pipeline;

import io.cdcsink.change.Change;
import io.cdcsink.change.Row;
import io.cdcsink.change.Table;
import io.cdcsink.failure.MissingRowException;
import io.cdcsink.failure.UnavailableException;
import io.cdcsink.sink.Batch;
import io.cdcsink.sink.Guard;
import io.cdcsink.sink.Marks;
import io.cdcsink.sink.Outcome;
import io.cdcsink.sink.RowProbe;
import io.cdcsink.sink.Sink;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import reactor.core.publisher.Mono;

/** A guarded copy of one table, with marks, that loses what a test tells it to. */
final class ForgetfulSink implements Sink, Marks, RowProbe {
  private Contents contents = new Contents(new HashMap<>(), new HashMap<>(), new HashMap<>());
  private Map<String, String> lateMarks = Map.of();
  private int starts;
  private int rewrites;
  volatile boolean down;
  volatile int written;
  volatile boolean swapsDuringNextLook;

  volatile Consumer<Set<String>> beforeMarks = names -> {};

  record Contents(Map<String, Row> rows, Map<String, Guard> guards, Map<String, String> marks) {
    Contents copy() {
      return new Contents(new HashMap<>(rows), new HashMap<>(guards), new HashMap<>(marks));
    }
  }

  synchronized Contents backup() {
    return contents.copy();
  }

  synchronized Map<String, Row> rows() {
    return Map.copyOf(contents.rows);
  }

  synchronized void restore(Contents backup) {
    contents = backup.copy();
    starts++;
  }

  synchronized void flush() {
    contents = new Contents(new HashMap<>(), new HashMap<>(), new HashMap<>());
  }

  /** As if writes of the marks had timed out, and landed just after the next read. */
  synchronized void flushWithLateMarks() {
    lateMarks = contents.marks;
    flush();
  }

  /** The guards and the marks stay. */
  synchronized void truncateByHand() {
    contents.rows.clear();
    rewrites++;
  }

  synchronized void vacuum() {
    rewrites++;
  }

  synchronized void deleteByHand(String id) {
    contents.rows.remove(id);
  }

  private <T> Mono<T> call(Callable<T> work) {
    return Mono.fromCallable(
        () -> {
          synchronized (this) {
            if (down) {
              throw new UnavailableException("it is down");
            }
            return work.call();
          }
        });
  }

  private Mono<Void> run(Runnable work) {
    return call(
        () -> {
          work.run();
          return null;
        });
  }

  @Override
  public String name() {
    return "copy";
  }

  @Override
  public Mono<List<Outcome>> write(Batch batch) {
    return call(() -> batch.changes().stream().map(this::apply).toList());
  }

  private synchronized Outcome apply(Change change) {
    String id = change.key().id();
    Guard guard = contents.guards.get(id);
    Row stored = contents.rows.get(id);
    if (guard != null && guard.refuses(change)) {
      return Outcome.stale(guard);
    } else if (change.isPartial() && stored == null) {
      return Outcome.failed(new MissingRowException());
    }
    Row row = change.isPartial() ? change.row().mergedOver(stored) : change.after();
    contents.rows.compute(id, (same, old) -> row);
    contents.guards.put(id, Guard.of(change));
    written = written + 1;
    return Outcome.applied();
  }

  @Override
  public Marks marks() {
    return this;
  }

  @Override
  public Mono<List<Map<String, String>>> read(Set<String> names) {
    return call(
        () -> {
          Map<String, String> read = Map.copyOf(contents.marks);
          contents.marks.putAll(lateMarks);
          lateMarks = Map.of();
          return List.of(read);
        });
  }

  @Override
  public Mono<Void> write(Map<String, String> marks) {
    beforeMarks.accept(marks.keySet());
    return run(() -> contents.marks.putAll(marks));
  }

  @Override
  public Mono<Void> remove(Set<String> names) {
    return run(() -> contents.marks.keySet().removeAll(names));
  }

  @Override
  public Mono<String> generation() {
    return call(() -> String.valueOf(starts));
  }

  @Override
  public Mono<Void> prepareRefill(Map<String, String> lostTargets, String note) {
    return run(
        () ->
            contents
                .guards
                .entrySet()
                .removeIf(e -> !e.getValue().deleted() && !contents.rows.containsKey(e.getKey())));
  }

  @Override
  public RowProbe probe() {
    return this;
  }

  @Override
  public Mono<List<Witness>> locate(List<Change> applied) {
    return call(
        () -> applied.stream().map(c -> new Witness("t", c.key().id(), Guard.of(c))).toList());
  }

  @Override
  public Mono<List<Witness>> sample(Table table) {
    return call(
        () ->
            contents.rows.keySet().stream()
                .limit(3)
                .map(id -> new Witness("t", id, contents.guards.get(id)))
                .toList());
  }

  @Override
  public Mono<Map<String, String>> generations(Set<String> targets) {
    return call(() -> targets.stream().collect(Collectors.toMap(t -> t, t -> "node " + rewrites)));
  }

  @Override
  public Mono<List<Stored>> find(List<Witness> witnesses) {
    return call(
        () -> {
          if (swapsDuringNextLook) {
            swapsDuringNextLook = false;
            vacuum();
            return witnesses.stream().map(witness -> new Stored(null, null)).toList();
          }
          return witnesses.stream().map(witness -> stored(witness.row())).toList();
        });
  }

  private synchronized Stored stored(String id) {
    Guard guard = contents.guards.get(id);
    return new Stored(
        contents.rows.containsKey(id) ? guard : null,
        guard != null && guard.deleted() ? guard : null);
  }
}
