package io.cdcsink.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cdcsink.deadletter.Backlog;
import io.cdcsink.failure.CdcException;
import io.cdcsink.source.SourceLog;
import io.cdcsink.source.SourceRecord;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;

/** The dead letters on a topic. Those that are kept are sent again, and then the rest deleted. */
final class TopicBacklog implements Backlog {
  private final KafkaLog log;
  private final KafkaDeadLetters queue;
  private final Map<String, Long> firsts = new HashMap<>();
  private final Map<String, Long> ends = new HashMap<>();

  TopicBacklog(KafkaSettings settings, KafkaDeadLetters queue) {
    this.queue = queue;
    log = new KafkaLog(settings);
    try {
      // The topic is made by the first run.
      boolean exists = log.has(settings.topics().get(0));
      for (SourceLog.Extent extent : exists ? log.extents() : List.<SourceLog.Extent>of()) {
        firsts.put(extent.partition(), extent.first());
        ends.put(extent.partition(), extent.end());
      }
    } catch (CdcException e) {
      log.close();
      throw e;
    }
  }

  @Override
  public void forEach(Consumer<String> letters) {
    log.read(
        firsts,
        ends,
        page -> {
          page.records().stream()
              .map(SourceRecord::value)
              .filter(Objects::nonNull)
              .forEach(value -> letters.accept(new String(value, UTF_8)));
          return true;
        });
  }

  @Override
  public void replaceBy(Iterable<String> kept) {
    queue.sendAgain(kept);
    log.deleteBefore(ends);
  }

  @Override
  public void close() {
    log.close();
  }
}
