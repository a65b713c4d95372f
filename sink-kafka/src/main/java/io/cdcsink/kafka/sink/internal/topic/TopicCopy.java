package io.cdcsink.kafka.sink.internal.topic;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.cdcsink.change.Change;
import io.cdcsink.change.Operation;
import io.cdcsink.change.Row;
import io.cdcsink.change.Table;
import io.cdcsink.failure.SetupException;
import io.cdcsink.internal.shared.JsonRows;
import io.cdcsink.internal.shared.Published;
import io.cdcsink.kafka.sink.internal.client.Worker;
import io.cdcsink.kafka.sink.internal.record.Envelopes;
import io.cdcsink.kafka.sink.internal.record.Layout;
import io.cdcsink.kafka.sink.internal.store.DiskMap;
import io.cdcsink.sink.Batch;
import io.cdcsink.sink.Copy;
import io.cdcsink.sink.Guard;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** The rows that the topics hold, as compaction would leave them. A row's id is "topic/key". */
public record TopicCopy(Supplier<Worker<TopicLog>> worker) implements Copy {
  private static final int PAGE = 1_000;

  private record Page(List<Entry> entries, long next) {}

  @Override
  public Mono<List<Found>> read(Batch batch) {
    return worker.get().call(log -> read(log, batch.changes()));
  }

  private static List<Found> read(TopicLog log, List<Change> changes) {
    Map<String, LocalTopic> topics =
        log.read(changes.stream().map(log.layout::topic).collect(Collectors.toSet()));
    List<Found> found = new ArrayList<>();
    for (Change change : changes) {
      String name = log.layout.topic(change);
      LocalTopic topic = topics.get(name);
      found.add(
          topic == null
              ? new Found(name, null, List.of(), null, null)
              : find(topic, log.layout.key(change), change));
    }
    return found;
  }

  private static Found find(LocalTopic topic, String key, Change change) {
    DiskMap.Stored stored = topic.records.get(key.getBytes(UTF_8));
    Change last = topic.change(stored);
    boolean present = stored != null && isRow(stored, last);
    List<String> differing =
        !present
            ? List.of()
            : last == null
                ? List.of("(a record that cdcsink did not write)")
                : JsonRows.differences(
                    change, Row.fromJson(new String(last.row().toJson(), UTF_8)));
    return new Found(
        topic.name,
        present ? topic.name + "/" + key : null,
        differing,
        last == null ? null : Guard.of(last),
        topic.floor(change.table()));
  }

  private static boolean isRow(DiskMap.Stored stored, @Nullable Change change) {
    return change == null ? stored.value().length > 0 : change.after() != null;
  }

  @Override
  public Flux<Entry> scan(String target, Set<Table> tables) {
    Function<Long, Mono<Page>> pageAt =
        from -> from < 0 ? Mono.empty() : worker.get().call(log -> page(log, target, tables, from));
    return pageAt
        .apply(DiskMap.START)
        .expand(page -> pageAt.apply(page.next))
        .concatMapIterable(Page::entries, 1);
  }

  private static Page page(TopicLog log, String target, Set<Table> tables, long from) {
    LocalTopic topic = log.read(Set.of(target)).get(target);
    if (topic == null) {
      return new Page(List.of(), -1);
    }
    List<Entry> entries = new ArrayList<>();
    long next =
        topic.records.scan(
            from,
            PAGE,
            stored -> {
              Change last = topic.change(stored);
              if (isRow(stored, last)) {
                boolean foreign =
                    last != null
                        && tables.stream().noneMatch(t -> log.layout.isSameTable(t, last.table()));
                String id = target + "/" + new String(stored.key(), UTF_8);
                entries.add(new Entry(id, revision(stored), foreign));
              }
            });
    return new Page(entries, next);
  }

  private static String revision(DiskMap.Stored stored) {
    return UUID.nameUUIDFromBytes(stored.value()).toString();
  }

  @Override
  public Mono<Void> remove(String target, List<Entry> entries) {
    return worker
        .get()
        .run(
            log ->
                log.append(
                    Set.of(target),
                    topics -> removals(log.layout, requireNonNull(topics.get(target)), entries)));
  }

  /** A row gets a delete just above its version, so that the topic's consumers remove it too. */
  private static List<ProducerRecord<byte[], byte[]>> removals(
      Layout layout, LocalTopic topic, List<Entry> entries) {
    List<ProducerRecord<byte[], byte[]>> records = new ArrayList<>();
    for (Entry entry : entries) {
      byte[] key = entry.id().substring(topic.name.length() + 1).getBytes(UTF_8);
      DiskMap.Stored stored = topic.records.get(key);
      if (stored == null || !revision(stored).equals(entry.revision())) {
        continue;
      }
      Change last = topic.change(stored);
      if (last == null) {
        records.add(Layout.nullRecord(topic.name, stored.partition(), key, new byte[0]));
      } else {
        Change delete =
            Published.withUnshapedBefore(
                last.toBuilder()
                    .operation(Operation.DELETE)
                    .version(last.version().followedBy(0))
                    .before(last.after())
                    .build());
        records.add(
            layout.record(topic.name, stored.partition(), key, delete, Envelopes.write(delete)));
      }
    }
    return records;
  }

  @Override
  public Mono<Void> clearGuards(Table table) {
    return Mono.error(
        new SetupException(
            "A topic's guards are its records, so they cannot be cleared apart. Declare a new epoch, or delete the topic."));
  }
}
