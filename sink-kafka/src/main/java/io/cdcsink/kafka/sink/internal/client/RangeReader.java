package io.cdcsink.kafka.sink.internal.client;

import static java.util.Objects.requireNonNull;

import io.cdcsink.failure.UnavailableException;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Reads ranges of partitions, with no group. Its calls block. Not thread-safe. */
public final class RangeReader implements AutoCloseable {
  private static final Duration POLL = Duration.ofMillis(50);

  private final ClientSettings settings;
  private final IsolationLevel isolation;
  private @Nullable KafkaConsumer<byte[], byte[]> consumer;

  /** The offsets from {@code from} to below {@code to}. */
  public record Range(long from, long to) {}

  public RangeReader(ClientSettings settings, IsolationLevel isolation) {
    this.settings = settings;
    this.isolation = isolation;
  }

  /** Visits each partition's records in order. A committed read waits for open transactions. */
  public void read(
      Map<TopicPartition, Range> ranges, Consumer<ConsumerRecord<byte[], byte[]>> visitor) {
    if (ranges.isEmpty()) {
      return;
    }
    if (consumer == null) {
      consumer = settings.newConsumer(isolation);
    }
    try {
      read(consumer, ranges, visitor);
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  private void read(
      KafkaConsumer<byte[], byte[]> open,
      Map<TopicPartition, Range> ranges,
      Consumer<ConsumerRecord<byte[], byte[]>> visitor) {
    Duration patience = Duration.ofMillis(settings.timeoutMs());
    Set<TopicPartition> unread = new HashSet<>(ranges.keySet());
    open.assign(unread);
    open.resume(unread);
    ranges.forEach((partition, range) -> open.seek(partition, range.from));
    Instant deadline = Instant.now().plus(patience);
    while (!unread.isEmpty()) {
      var records = open.poll(POLL);
      for (TopicPartition partition : records.partitions()) {
        long to = requireNonNull(ranges.get(partition)).to;
        records.records(partition).stream().filter(r -> r.offset() < to).forEach(visitor);
      }
      records
          .nextOffsets()
          .forEach(
              (partition, next) -> {
                if (next.offset() >= requireNonNull(ranges.get(partition)).to) {
                  unread.remove(partition);
                  open.pause(List.of(partition));
                }
              });
      if (!records.nextOffsets().isEmpty()) {
        deadline = Instant.now().plus(patience);
        continue;
      }
      // Retention may have removed the whole range.
      unread.removeIf(p -> open.position(p, patience) >= requireNonNull(ranges.get(p)).to);
      if (!unread.isEmpty() && Instant.now().isAfter(deadline)) {
        throw new UnavailableException(
            "Kafka at %s does not send the rest of %s: it is down, or a writer left a transaction open"
                .formatted(settings.servers(), unread.iterator().next()));
      }
    }
  }

  /** The next read connects again. */
  @Override
  public void close() {
    KafkaConsumer<byte[], byte[]> open = consumer;
    if (open != null && !Thread.currentThread().isInterrupted()) {
      consumer = null;
      open.close(CloseOptions.timeout(Duration.ZERO));
    }
  }
}
