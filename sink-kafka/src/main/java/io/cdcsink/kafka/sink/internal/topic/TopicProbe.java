package io.cdcsink.kafka.sink.internal.topic;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.cdcsink.change.Change;
import io.cdcsink.change.Json;
import io.cdcsink.change.Table;
import io.cdcsink.internal.shared.FullNames;
import io.cdcsink.kafka.sink.internal.client.Worker;
import io.cdcsink.kafka.sink.internal.record.Layout;
import io.cdcsink.sink.Guard;
import io.cdcsink.sink.RowProbe;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/** Notices a topic that was deleted or created again. A witness is "table NEWLINE key". */
public record TopicProbe(
    Layout layout, Supplier<Worker<TopicLog>> rows, Supplier<Worker<MarksTopic>> marks)
    implements RowProbe {
  @Override
  public Mono<List<Witness>> locate(List<Change> applied) {
    return Mono.fromSupplier(() -> applied.stream().map(this::witness).toList());
  }

  private Witness witness(Change change) {
    String table = Json.of(FullNames.parts(change.table())).text();
    return new Witness(layout.topic(change), table + "\n" + layout.key(change), Guard.of(change));
  }

  /** No release has filled a topic without marks. */
  @Override
  public Mono<List<Witness>> sample(Table table) {
    return Mono.just(List.of());
  }

  @Override
  public Mono<Map<String, String>> generations(Set<String> targets) {
    return marks
        .get()
        .call(
            open -> {
              Map<String, String> ids = new HashMap<>();
              targets.forEach(target -> ids.put(target, ""));
              open.topics.find(targets).forEach((name, topic) -> ids.put(name, topic.id()));
              return ids;
            });
  }

  @Override
  public Mono<List<Stored>> find(List<Witness> witnesses) {
    Set<String> targets = witnesses.stream().map(Witness::target).collect(Collectors.toSet());
    return rows.get()
        .call(
            log -> {
              Map<String, LocalTopic> topics = log.read(targets);
              return witnesses.stream().map(w -> find(topics.get(w.target()), w.row())).toList();
            });
  }

  private static Stored find(@Nullable LocalTopic topic, String witness) {
    if (topic == null) {
      return new Stored(null, null);
    }
    String[] tableAndKey = witness.split("\n", 2);
    Guard guard = topic.guard(tableAndKey[1].getBytes(UTF_8));
    if (guard != null) {
      return guard.deleted() ? new Stored(null, guard) : new Stored(guard, null);
    }
    var parts = (List<?>) requireNonNull(Json.parse(tableAndKey[0]).value());
    Table table = FullNames.fromParts(parts.stream().map(String::valueOf).toList());
    return new Stored(null, topic.floor(table));
  }
}
