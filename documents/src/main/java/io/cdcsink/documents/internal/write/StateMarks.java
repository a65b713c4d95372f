package io.cdcsink.documents.internal.write;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cdcsink.documents.internal.state.Keys;
import io.cdcsink.documents.internal.state.State;
import io.cdcsink.sink.Marks;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import reactor.core.publisher.Mono;

/** The marks by which the engine sees that the state was lost or restored, and refills it. */
record StateMarks(State state) implements Marks {
  @Override
  public Mono<List<Map<String, String>>> read(Set<String> names) {
    List<String> wanted = List.copyOf(names);
    return state.transact(
        view -> {
          Map<String, String> marks = new HashMap<>();
          view.forEach(
              wanted.stream().map(Keys::mark).toList(),
              (position, mark) -> {
                if (mark != null) {
                  marks.put(wanted.get(position), new String(mark, UTF_8));
                }
              });
          return List.of(marks);
        });
  }

  @Override
  public Mono<Void> write(Map<String, String> marks) {
    return state.update(
        view -> marks.forEach((name, mark) -> view.put(Keys.mark(name), mark.getBytes(UTF_8))));
  }

  @Override
  public Mono<Void> remove(Set<String> names) {
    return state.update(view -> names.forEach(name -> view.put(Keys.mark(name), null)));
  }

  /** A compacted log no longer shows every row that the lost state had rendered. */
  @Override
  public Mono<Void> prepareRefill(Map<String, String> lostTargets, String note) {
    return state.update(view -> view.facts.renderAll());
  }
}
