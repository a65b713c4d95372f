package io.cdcsink.kafka.sink.internal.topic;

import static java.util.Objects.requireNonNull;

import io.cdcsink.failure.UnavailableException;
import io.cdcsink.kafka.sink.internal.client.ClientSettings;
import io.cdcsink.kafka.sink.internal.client.NewTopics;
import io.cdcsink.kafka.sink.internal.client.RangeReader;
import io.cdcsink.kafka.sink.internal.client.RangeReader.Range;
import io.cdcsink.kafka.sink.internal.client.Topics;
import io.cdcsink.kafka.sink.internal.client.Topics.Topic;
import io.cdcsink.kafka.sink.internal.client.Worker;
import io.cdcsink.kafka.sink.internal.client.Writer;
import io.cdcsink.kafka.sink.internal.record.Layout;
import io.cdcsink.kafka.sink.internal.store.DiskMap;
import io.cdcsink.source.Source;
import java.nio.file.Path;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Function;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.InterruptException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gives Kafka the conditional write that it lacks. Records are chosen against a local copy of the
 * topic and sent in a transaction. Their offsets then show what else came after that copy, and the
 * transaction is committed only if none of that concerns their keys. The log before a record never
 * changes, so the check holds however late the commit arrives. Its calls block. Not thread-safe.
 */
public final class TopicLog implements Worker.Clients {
  private static final Logger log = LoggerFactory.getLogger(TopicLog.class);
  private static final int MAX_CONFLICTS = 30;

  final Topics topics;
  final Layout layout;
  private final NewTopics template;
  private final Path directory;
  private final Writer writer;
  private final RangeReader committed;
  private final RangeReader uncommitted;
  private final Map<String, LocalTopic> known = new HashMap<>();
  private @Nullable DiskMap records;
  private int copies;

  public TopicLog(
      ClientSettings settings,
      @Nullable Source source,
      Layout layout,
      NewTopics template,
      Path directory) {
    topics = new Topics(settings, source);
    writer = Writer.transactional(settings);
    committed = new RangeReader(settings, IsolationLevel.READ_COMMITTED);
    uncommitted = new RangeReader(settings, IsolationLevel.READ_UNCOMMITTED);
    this.layout = layout;
    this.template = template;
    this.directory = directory;
  }

  /** A tool that only reads needs no right to transactions. */
  public void open(boolean toWrite) {
    topics.connect();
    records = new DiskMap(directory);
    if (toWrite) {
      writer.start();
    }
  }

  /** The topics that exist, with all that was committed to them before this call. */
  Map<String, LocalTopic> read(Set<String> names) {
    return catchUp(topics.find(names).values());
  }

  /**
   * Writes the records that {@code choose} gives, and asks again if another writer came between.
   */
  void append(
      Set<String> names,
      Function<Map<String, LocalTopic>, List<ProducerRecord<byte[], byte[]>>> choose) {
    for (int conflicts = 0; conflicts < MAX_CONFLICTS; conflicts++) {
      writer.connect();
      var chosen = choose.apply(catchUp(topics.require(names, template).values()));
      var attempt = new Attempt(chosen, known);
      if (chosen.isEmpty()
          || writer.commitIf(chosen, places -> attempt.isUnopposed(places, uncommitted))) {
        attempt.remember();
        return;
      }
      pause(ThreadLocalRandom.current().nextLong(5L << Math.min(conflicts, 6)));
    }
    throw new UnavailableException("other writers keep writing the same keys to " + names);
  }

  private static void pause(long millis) {
    try {
      Thread.sleep(millis);
    } catch (InterruptedException e) {
      throw new InterruptException(e);
    }
  }

  private Map<String, LocalTopic> catchUp(Collection<Topic> wanted) {
    Map<TopicPartition, Long> ends =
        topics.ends(
            wanted.stream().flatMap(topic -> topic.all().stream()).toList(),
            IsolationLevel.READ_UNCOMMITTED);
    Map<String, LocalTopic> copiesByName = new HashMap<>();
    Map<TopicPartition, Range> unread = new HashMap<>();
    for (Topic topic : wanted) {
      LocalTopic copy = copyOf(topic, ends);
      copiesByName.put(topic.name(), copy);
      for (TopicPartition partition : topic.all()) {
        LocalTopic.Position position = copy.position(partition.partition());
        long end = requireNonNull(ends.get(partition));
        if (end > position.expected()) {
          unread.put(partition, new Range(position.next, end));
        }
      }
    }
    committed.read(
        unread,
        record ->
            requireNonNull(known.get(record.topic()))
                .add(
                    record.partition(),
                    record.offset(),
                    record.key(),
                    Layout.envelope(record.value(), record.headers())));
    unread.forEach(
        (partition, range) -> {
          var position =
              requireNonNull(known.get(partition.topic())).position(partition.partition());
          position.next = range.to();
          position.markerFollows = false;
        });
    return copiesByName;
  }

  /** Starts a new copy if the topic was created again, or has lost its last records. */
  private LocalTopic copyOf(Topic topic, Map<TopicPartition, Long> ends) {
    LocalTopic copy = known.get(topic.name());
    if (copy == null) {
      warnIfRecordsExpire(topic.name());
    } else if (copy.id.equals(topic.id())
        && topic.all().stream()
            .allMatch(p -> copy.position(p.partition()).next <= requireNonNull(ends.get(p)))) {
      return copy;
    } else {
      closeClients(); // they remember the old topic's leaders and sequence numbers
    }
    var fresh = new LocalTopic(topic, copies++, requireNonNull(records), committed, layout);
    known.put(topic.name(), fresh);
    return fresh;
  }

  private void warnIfRecordsExpire(String topic) {
    String policy = topics.config(topic, TopicConfig.CLEANUP_POLICY_CONFIG);
    if (policy != null && !policy.equals(TopicConfig.CLEANUP_POLICY_COMPACT)) {
      log.warn("Topic {} has cleanup.policy={}, so its rows and guards expire", topic, policy);
    }
  }

  /** A commit returns before its markers are written, and until then no reader sees its records. */
  public void awaitMarkers() {
    Map<TopicPartition, Long> awaited = new HashMap<>();
    for (LocalTopic topic : known.values()) {
      for (int partition = 0; partition < topic.partitions(); partition++) {
        if (topic.position(partition).markerFollows) {
          awaited.put(new TopicPartition(topic.name, partition), topic.position(partition).next);
        }
      }
    }
    for (int tries = 0; !awaited.isEmpty() && tries < 100; tries++) {
      pause(tries == 0 ? 0 : 10);
      topics
          .ends(awaited.keySet(), IsolationLevel.READ_COMMITTED)
          .forEach(
              (p, end) -> awaited.computeIfPresent(p, (same, next) -> end >= next ? null : next));
    }
  }

  private void closeClients() {
    writer.close();
    committed.close();
    uncommitted.close();
  }

  @Override
  public void close() {
    closeClients();
    topics.close();
    if (records != null) {
      records.close();
    }
  }
}
