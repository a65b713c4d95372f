package io.cdcsink.kafka.sink.internal.outbox;

import static java.util.Objects.requireNonNull;

import io.cdcsink.change.Change;
import io.cdcsink.change.Key;
import io.cdcsink.change.Operation;
import io.cdcsink.change.Table;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.failure.RetryLaterException;
import io.cdcsink.internal.shared.Cache;
import io.cdcsink.kafka.sink.internal.client.ClientSettings;
import io.cdcsink.kafka.sink.internal.client.NewTopics;
import io.cdcsink.kafka.sink.internal.client.Topics;
import io.cdcsink.kafka.sink.internal.client.Worker;
import io.cdcsink.kafka.sink.internal.client.Writer;
import io.cdcsink.sink.Batch;
import io.cdcsink.sink.Outcome;
import io.cdcsink.source.Source;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Publishes a batch's events in one transaction, so that a retry cannot reorder them. Blocks. */
public final class EventWriter implements Worker.Clients {
  private static final Logger log = LoggerFactory.getLogger(EventWriter.class);
  private static final List<String> OPERATION_FIELDS = List.of("op", "operation", "type");

  private final EventRouter router;
  private final NewTopics template;
  private final Topics topics;
  private final Writer writer;
  private final Cache<Table, Boolean> warnedOf = new Cache<>();

  public EventWriter(
      ClientSettings settings, @Nullable Source source, EventRouter router, NewTopics template) {
    this.router = router;
    this.template = template;
    topics = new Topics(settings, source);
    writer = Writer.transactional(settings);
  }

  public void open() {
    topics.connect();
    writer.start();
  }

  public List<Outcome> write(Batch batch) {
    List<Outcome> outcomes = new ArrayList<>();
    List<ProducerRecord<byte[], byte[]>> events = new ArrayList<>();
    Map<String, Topics.Topic> found = new HashMap<>();
    Set<Key> failed = new HashSet<>();
    for (Change change : batch.changes()) {
      try {
        if (failed.contains(change.key())) {
          throw new RetryLaterException("an earlier change to its key failed");
        } else if (isEvent(change)) {
          events.add(checked(router.event(change), found));
        }
        outcomes.add(Outcome.applied());
      } catch (BadChangeException | RetryLaterException e) {
        failed.add(change.key());
        outcomes.add(Outcome.failed(e));
      }
    }
    if (!events.isEmpty()) {
      writer.commitIf(events, places -> true);
    }
    return outcomes;
  }

  /** A bare row passes for an update, yet its record does not say that the event is an old one. */
  private boolean isEvent(Change change) {
    if (change.operation() != Operation.UPDATE) {
      return change.operation().isUpsert();
    } else if (change.before() == null
        && OPERATION_FIELDS.stream().noneMatch(change.metadata()::has)) {
      return true;
    } else if (warnedOf.get(change.table()) == null) {
      warnedOf.put(change.table(), true);
      log.warn("A row of outbox {} was updated. Only inserts are events", change.table());
    }
    return false;
  }

  private ProducerRecord<byte[], byte[]> checked(
      ProducerRecord<byte[], byte[]> event, Map<String, Topics.Topic> found) {
    Topics.Topic topic =
        found.computeIfAbsent(
            event.topic(),
            name -> requireNonNull(topics.require(Set.of(name), template).get(name)));
    if (event.partition() != null && event.partition() >= topic.partitions()) {
      throw new BadChangeException("the event names a partition that its topic lacks");
    }
    topics.checkSize(event);
    return event;
  }

  @Override
  public void close() {
    writer.close();
    topics.close();
  }
}
