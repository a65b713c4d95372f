package io.cdcsink.kafka.internal.deadletter;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cdcsink.deadletter.Backlog;
import io.cdcsink.failure.CdcException;
import io.cdcsink.kafka.internal.client.KafkaSettings;
import io.cdcsink.kafka.internal.consumer.KafkaLog;
import io.cdcsink.source.SourceLog;
import io.cdcsink.source.SourceRecord;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;

/** The dead letters on a topic. Those that are kept are sent again, and then the rest deleted. */
public final class TopicBacklog implements Backlog {
  private final KafkaLog log;
  private final Consumer<Iterable<String>> sendAgain;
  private final Map<String, Long> firsts = new HashMap<>();
  private final Map<String, Long> ends = new HashMap<>();

  public TopicBacklog(KafkaSettings settings, Consumer<Iterable<String>> sendAgain) {
    this.sendAgain = sendAgain;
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
    sendAgain.accept(kept);
    log.deleteBefore(ends);
  }

  @Override
  public void close() {
    log.close();
  }
}
