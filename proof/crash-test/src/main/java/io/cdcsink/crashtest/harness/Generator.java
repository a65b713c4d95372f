package io.cdcsink.crashtest.harness;

import io.cdcsink.crashtest.check.History;
import io.cdcsink.source.SourceRecord;
import io.cdcsink.testkit.server.KafkaServer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.jspecify.annotations.Nullable;

/**
 * Publishes the history as a connector with a bad day would: with stale copies, replayed runs,
 * first deliveries that come late, and compaction markers.
 */
public final class Generator implements AutoCloseable {
  private static final int LONGEST_REPLAY = 200;
  private static final int BURSTS = 20;

  private final History history;
  private final SplittableRandom random;
  private final KafkaProducer<byte[], byte[]> producer;

  /** By change: one past the offset of its first delivery, or 0 before it. */
  private final AtomicLongArray delivered;

  private final AtomicLongArray ends = new AtomicLongArray(Group.PARTITIONS);
  private final Deque<Integer> late = new ArrayDeque<>();
  private volatile @Nullable Exception failure;
  private int next = 1;

  public Generator(History history, long seed, KafkaServer kafka) {
    this.history = history;
    random = new SplittableRandom(seed);
    delivered = new AtomicLongArray(history.changes() + 1);
    producer =
        new KafkaProducer<>(
            Map.of(
                "bootstrap.servers", kafka.bootstrapServers(),
                "max.in.flight.requests.per.connection", 1,
                "batch.size", 256 << 10,
                "linger.ms", 50,
                "max.block.ms", 600_000,
                "delivery.timeout.ms", 600_000),
            new ByteArraySerializer(),
            new ByteArraySerializer());
  }

  /** Publishes the changes up to this one, spread over a time, and waits for Kafka to have them. */
  public void publishTo(int last, Duration over) {
    int burst = Math.max(1, (last - next) / BURSTS);
    for (; next <= last; next++) {
      if (!History.arrivesInOrder(history.key(next)) && random.nextInt(10) == 0) {
        late.add(next);
      } else {
        send(next);
      }
      repeatSome();
      if (next % burst == 0) {
        Waits.pause(over.toMillis() / BURSTS);
      }
    }
    while (!late.isEmpty()) {
      send(late.remove());
    }
    flush();
  }

  /** Publishes a stale copy to each partition that has had a change. */
  public void repeatInEachPartition() {
    for (int partition = 0; partition < Group.PARTITIONS; partition++) {
      int wanted = partition;
      IntStream.range(1, next)
          .filter(c -> partition(c) == wanted)
          .findFirst()
          .ifPresent(this::send);
    }
    flush();
  }

  private void flush() {
    producer.flush();
    if (failure != null) {
      throw new IllegalStateException("Kafka did not take a record", failure);
    }
  }

  private void repeatSome() {
    if (random.nextInt(10) == 0) {
      // As often from moments ago as from long ago.
      send(next + 1 - (int) Math.pow(next, random.nextDouble()));
    }
    if (random.nextInt(10 * LONGEST_REPLAY) == 0) {
      IntStream.rangeClosed(Math.max(1, next - random.nextInt(LONGEST_REPLAY)), next)
          .forEach(this::send);
    }
  }

  private void send(int change) {
    SourceRecord record = history.record(change);
    send(change, record.key(), record.value());
    if (history.isAbsent(change)) {
      send(change, record.key(), null);
    }
  }

  private void send(int change, byte @Nullable [] key, byte @Nullable [] value) {
    var unused =
        producer.send(
            new ProducerRecord<>(Group.NAME, partition(change), key, value),
            (sent, error) -> {
              if (error != null) {
                failure = error;
              } else {
                delivered.compareAndSet(change, 0, sent.offset() + 1);
                ends.accumulateAndGet(sent.partition(), sent.offset() + 1, Math::max);
              }
            });
  }

  private int partition(int change) {
    // Halved, so that each partition has keys that arrive in order and keys that do not.
    return history.key(change) / 2 % Group.PARTITIONS;
  }

  /** Which changes lie before these offsets. */
  public IntPredicate passedBy(long[] offsets) {
    return change -> {
      long after = delivered.get(change);
      return after > 0 && after <= offsets[partition(change)];
    };
  }

  /** How many records Kafka has. */
  public long records() {
    return IntStream.range(0, Group.PARTITIONS).mapToLong(ends::get).sum();
  }

  @Override
  public void close() {
    producer.close(Duration.ZERO);
  }
}
