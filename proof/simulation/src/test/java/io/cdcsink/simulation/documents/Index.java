package io.cdcsink.simulation.documents;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cdcsink.change.Change;
import io.cdcsink.change.Row;
import io.cdcsink.simulation.Simulation;
import io.cdcsink.sink.Batch;
import io.cdcsink.sink.Guard;
import io.cdcsink.sink.Marks;
import io.cdcsink.sink.Outcome;
import io.cdcsink.sink.Sink;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import reactor.core.publisher.Mono;

/** The guarded destination of the documents, with marks. It can be flushed. */
final class Index {
  final Map<String, Row> documents = new TreeMap<>();
  private final Simulation simulation;
  private final Map<String, Guard> guards = new HashMap<>();
  private final Map<String, String> marks = new HashMap<>();
  private NoPartGoesBack checker;

  Index(Simulation simulation) {
    this.simulation = simulation;
    checker = new NoPartGoesBack(simulation);
  }

  void flush() {
    documents.clear();
    guards.clear();
    marks.clear();
    checker = new NoPartGoesBack(simulation);
  }

  private Outcome apply(Change change) {
    String id = change.table().name() + "/" + change.key().id();
    Guard guard = guards.get(id);
    if (guard != null && guard.refuses(change)) {
      simulation.count("document refused by its guard");
      return Outcome.stale(guard);
    }
    simulation.note(
        () ->
            id
                + " at "
                + change.version()
                + " is "
                + (change.after() == null ? "deleted" : new String(change.row().toJson(), UTF_8)));
    guards.put(id, Guard.of(change));
    documents.compute(id, (same, old) -> change.after());
    checker.written(id, change.after());
    return Outcome.applied();
  }

  Sink sinkOf(Pod pod) {
    return new Sink() {
      @Override
      public Mono<List<Outcome>> write(Batch batch) {
        return pod.call(() -> batch.changes().stream().map(Index.this::apply).toList());
      }

      @Override
      public Marks marks() {
        return marksOf(pod);
      }
    };
  }

  private Marks marksOf(Pod pod) {
    return new Marks() {
      @Override
      public Mono<List<Map<String, String>>> read(Set<String> names) {
        return pod.call(() -> List.of(Map.copyOf(marks)));
      }

      @Override
      public Mono<Void> write(Map<String, String> more) {
        return pod.run(() -> marks.putAll(more));
      }

      @Override
      public Mono<Void> remove(Set<String> names) {
        return pod.run(() -> marks.keySet().removeAll(names));
      }
    };
  }
}
