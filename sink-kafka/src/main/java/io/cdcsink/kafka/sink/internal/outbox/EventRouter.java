package io.cdcsink.kafka.sink.internal.outbox;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cdcsink.change.Change;
import io.cdcsink.change.Header;
import io.cdcsink.change.Row;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.failure.SetupException;
import io.cdcsink.internal.shared.Template;
import io.cdcsink.kafka.sink.internal.client.Topics;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;

/** Makes an event of an outbox row, by the rules of Debezium's event router. Thread-safe. */
public record EventRouter(
    Template target,
    String id,
    String key,
    String payload,
    @Nullable String timestamp,
    List<Placement> placements,
    boolean tombstoneOnEmptyPayload,
    Set<String> headers) {
  /** Where a column goes. */
  public enum Place {
    HEADER,
    ENVELOPE,
    PARTITION
  }

  /** One more column of each event. */
  public record Placement(String column, Place place, String alias) {
    public static Placement parse(String text) {
      String[] parts = text.strip().split("\\s*:\\s*", -1);
      for (Place place : Place.values()) {
        if ((parts.length == 2 || parts.length == 3)
            && place.name().equalsIgnoreCase(parts[1])
            && !List.of(parts).contains("")) {
          return new Placement(parts[0], place, parts[parts.length == 3 ? 2 : 0]);
        }
      }
      throw new IllegalArgumentException(
          "'%s' is not COLUMN:PLACE or COLUMN:PLACE:NAME, with header, envelope or partition as the place"
              .formatted(text));
    }
  }

  public ProducerRecord<byte[], byte[]> event(Change change) {
    Row row = change.row();
    requireColumns(change);
    if (row.get(id) == null) {
      throw new BadChangeException("the event's id, in column " + id + ", is null");
    }
    String topic = Topics.legal(target.fill(change.table(), change.key(), row));
    var event = new ProducerRecord<>(topic, partition(row), time(row), bytes(row, key), value(row));
    for (Header header : change.headers()) {
      if (headers.contains(header.name())) {
        event.headers().add(header.name(), header.value());
      }
    }
    event.headers().add("id", bytes(row, id));
    placed(Place.HEADER).forEach(more -> event.headers().add(more.alias, bytes(row, more.column)));
    return event;
  }

  private void requireColumns(Change change) {
    List<String> missing =
        Stream.of(
                Stream.of(id, key, payload),
                Stream.ofNullable(timestamp),
                target.rowColumns().stream(),
                placements.stream().map(Placement::column))
            .flatMap(columns -> columns)
            .filter(column -> !change.row().has(column))
            .toList();
    if (!missing.isEmpty()) {
      throw new SetupException(
          ("Table %s lacks the outbox columns %s: it has %s. Name its columns in the sink's outbox"
                  + " settings, or give the sink only the outbox table.")
              .formatted(change.table(), missing, change.row().columns()));
    }
  }

  private Stream<Placement> placed(Place place) {
    return placements.stream().filter(placement -> placement.place == place);
  }

  private byte @Nullable [] value(Row row) {
    byte[] bytes = bytes(row, payload);
    if (tombstoneOnEmptyPayload && (bytes == null || new String(bytes, UTF_8).isBlank())) {
      return null;
    } else if (placed(Place.ENVELOPE).findAny().isEmpty()) {
      return bytes;
    }
    Map<String, @Nullable Object> envelope = new LinkedHashMap<>();
    envelope.put("payload", row.get(payload));
    placed(Place.ENVELOPE).forEach(more -> envelope.put(more.alias, row.get(more.column)));
    return Row.of(envelope).toJson();
  }

  private @Nullable Integer partition(Row row) {
    Integer partition =
        placed(Place.PARTITION).findAny().map(p -> row.get(p.column, Integer.class)).orElse(null);
    if (partition != null && partition < 0) {
      throw new BadChangeException("the event's partition is negative");
    }
    return partition;
  }

  private @Nullable Long time(Row row) {
    Instant time = timestamp == null ? null : row.get(timestamp, Instant.class);
    if (time != null && time.isBefore(Instant.EPOCH)) {
      throw new BadChangeException("the event's time is before 1970");
    }
    return time == null ? null : time.toEpochMilli();
  }

  private static byte @Nullable [] bytes(Row row, String column) {
    if (row.get(column) instanceof byte[] bytes) {
      return bytes;
    }
    String text = row.text(column);
    return text == null ? null : text.getBytes(UTF_8);
  }
}
