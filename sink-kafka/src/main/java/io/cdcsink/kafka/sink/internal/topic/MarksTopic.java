package io.cdcsink.kafka.sink.internal.topic;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.cdcsink.failure.SetupException;
import io.cdcsink.kafka.sink.internal.client.ClientSettings;
import io.cdcsink.kafka.sink.internal.client.NewTopics;
import io.cdcsink.kafka.sink.internal.client.RangeReader;
import io.cdcsink.kafka.sink.internal.client.Topics;
import io.cdcsink.kafka.sink.internal.client.Worker;
import io.cdcsink.kafka.sink.internal.client.Writer;
import io.cdcsink.sink.Marks;
import io.cdcsink.sink.RowProbe;
import io.cdcsink.source.Source;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletionException;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/**
 * The compacted topic that holds the marks of a cluster's pipelines. It has clients of its own, so
 * that a mark never waits behind a batch. Its calls block. Not thread-safe.
 */
public final class MarksTopic implements Worker.Clients {
  final Topics topics;
  private final TopicPartition partition;
  private final NewTopics template;
  private final Writer writer;
  private final RangeReader reader;
  private final Map<String, String> marks = new HashMap<>();
  private String id = "";
  private long next;

  public MarksTopic(
      ClientSettings settings, @Nullable Source source, String name, @Nullable Integer replicas) {
    topics = new Topics(settings, source);
    partition = new TopicPartition(name, 0);
    // Each start reads the topic, and only closed segments are compacted.
    template =
        new NewTopics(1, replicas, Map.of())
            .with(TopicConfig.CLEANUP_POLICY_CONFIG, TopicConfig.CLEANUP_POLICY_COMPACT)
            .with(TopicConfig.SEGMENT_MS_CONFIG, "600000");
    writer = Writer.plain(settings);
    reader = new RangeReader(settings, IsolationLevel.READ_UNCOMMITTED);
  }

  public void open() {
    topics.connect();
    topics.refuseIfRead(partition.topic());
  }

  /** The sink's marks, through a worker that has this topic. */
  public static Marks marks(Supplier<Worker<MarksTopic>> worker, RowProbe probe) {
    return new Marks() {
      @Override
      public Mono<List<Map<String, String>>> read(Set<String> names) {
        return worker.get().call(topic -> List.of(topic.read(names)));
      }

      @Override
      public Mono<Void> write(Map<String, String> marks) {
        return worker.get().run(topic -> topic.write(marks.keySet(), marks));
      }

      @Override
      public Mono<Void> remove(Set<String> names) {
        return worker.get().run(topic -> topic.write(names, Map.of()));
      }

      @Override
      public RowProbe probe() {
        return probe;
      }
    };
  }

  private Map<String, String> read(Set<String> names) {
    Topics.Topic topic = topics.find(Set.of(partition.topic())).get(partition.topic());
    if (topic == null) {
      return Map.of();
    }
    long end =
        requireNonNull(
            topics.ends(Set.of(partition), IsolationLevel.READ_UNCOMMITTED).get(partition));
    if (!topic.id().equals(id) || end < next) {
      startOver(topic);
    }
    if (end > next) {
      reader.read(Map.of(partition, new RangeReader.Range(next, end)), this::take);
      next = end;
    }
    return names.stream().filter(marks::containsKey).collect(Collectors.toMap(n -> n, marks::get));
  }

  private void take(ConsumerRecord<byte[], byte[]> record) {
    if (record.key() != null) {
      byte[] mark = record.value();
      marks.compute(
          new String(record.key(), UTF_8),
          (name, old) -> mark == null ? null : new String(mark, UTF_8));
    }
    next = record.offset() + 1;
  }

  /** Removes the names that have no mark. */
  private void write(Set<String> names, Map<String, String> written) {
    Topics.Topic topic =
        requireNonNull(topics.require(Set.of(partition.topic()), template).get(partition.topic()));
    if (!topic.id().equals(id)) {
      startOver(topic);
    }
    List<ProducerRecord<byte[], byte[]>> records = new ArrayList<>();
    for (String name : names) {
      String mark = written.get(name);
      byte[] value = mark == null ? null : mark.getBytes(UTF_8);
      records.add(new ProducerRecord<>(partition.topic(), 0, name.getBytes(UTF_8), value));
    }
    try {
      writer.send(records);
    } catch (CompletionException e) {
      throw e.getCause() instanceof RecordTooLargeException
          ? new SetupException("A mark is too large. Raise max.message.bytes of " + topic.name(), e)
          : e;
    }
  }

  private void startOver(Topics.Topic topic) {
    writer.close();
    reader.close();
    marks.clear();
    next = 0;
    id = topic.id();
  }

  @Override
  public void close() {
    writer.close();
    reader.close();
    topics.close();
  }
}
