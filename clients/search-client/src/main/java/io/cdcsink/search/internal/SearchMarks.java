package io.cdcsink.search.internal;

import io.cdcsink.change.Json;
import io.cdcsink.failure.SetupException;
import io.cdcsink.search.internal.guard.Documents.Always;
import io.cdcsink.search.internal.guard.Documents.Found;
import io.cdcsink.search.internal.guard.Documents.Lookup;
import io.cdcsink.search.internal.guard.Documents.Stored;
import io.cdcsink.search.internal.guard.Documents.Write;
import io.cdcsink.search.internal.guard.StoredGuards;
import io.cdcsink.sink.Marks;
import io.cdcsink.sink.RowProbe;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import reactor.core.publisher.Mono;

/** Keeps the marks among the tombstones, so that a loss of those is noticed like any other. */
record SearchMarks(Supplier<Session> session) implements Marks {
  private static final int FORMAT = 1;

  @Override
  public Mono<List<Map<String, String>>> read(Set<String> names) {
    List<String> ordered = List.copyOf(names);
    List<Lookup> lookups =
        ordered.stream().map(name -> new Lookup(StoredGuards.markOf(name), true)).toList();
    return Mono.defer(() -> session.get().readWhatExists(lookups))
        .map(read -> List.of(texts(ordered, read)));
  }

  private Map<String, String> texts(List<String> names, List<Stored> read) {
    Map<String, String> marks = new HashMap<>();
    for (int i = 0; i < names.size(); i++) {
      if (read.get(i) instanceof Found found) {
        if (found.row().get("format") instanceof Number format && format.longValue() > FORMAT) {
          throw new SetupException(
              "a mark in index %s has format %s, and this release reads up to %d. Upgrade cdcsink"
                  .formatted(StoredGuards.SIDE_INDEX, format, FORMAT));
        }
        marks.put(names.get(i), String.valueOf(found.row().get("mark")));
        session.get().users().restore(String.valueOf(found.row().get("note")));
      }
    }
    return marks;
  }

  @Override
  public Mono<Void> write(Map<String, String> marks) {
    return Mono.defer(
        () -> {
          String note = note();
          return session
              .get()
              .writeMarks(
                  marks.entrySet().stream().map(m -> put(m.getKey(), m.getValue(), note)).toList());
        });
  }

  /** With the note, since the checkpoint gives that back only after a loss of rows. */
  private static Write put(String name, String mark, String note) {
    String json =
        Json.of(Map.of("format", FORMAT, "name", name, "mark", mark, "note", note)).text();
    return new Write(
        StoredGuards.markOf(name),
        ByteBuffer.wrap(json.getBytes(StandardCharsets.UTF_8)),
        new Always());
  }

  @Override
  public Mono<Void> remove(Set<String> names) {
    List<Write> deletes =
        names.stream()
            .map(name -> new Write(StoredGuards.markOf(name), null, new Always()))
            .toList();
    return Mono.defer(() -> session.get().writeMarks(deletes));
  }

  @Override
  public RowProbe probe() {
    return new SearchProbe(session);
  }

  @Override
  public String note() {
    return session.get().users().note();
  }

  @Override
  public Mono<Void> prepareRefill(Map<String, String> lostTargets, String note) {
    return Mono.defer(
        () -> {
          session.get().users().restoreAfterLoss(note);
          return session.get().indices().prepareRefill(lostTargets.keySet());
        });
  }
}
