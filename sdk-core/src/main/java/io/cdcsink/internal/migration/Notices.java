package io.cdcsink.internal.migration;

import io.cdcsink.change.Table;
import io.cdcsink.status.Notice;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One run's latest notices, each of which it logs once. Thread-safe. */
public final class Notices {
  private static final Logger log = LoggerFactory.getLogger(Notices.class);
  private static final int KEPT = 50;

  private final Supplier<Instant> clock;
  private volatile List<Notice> newestFirst = List.of();
  private Set<Notice> lastFromSource = Set.of();

  public Notices(Supplier<Instant> clock) {
    this.clock = clock;
  }

  public List<Notice> recent() {
    return newestFirst;
  }

  /** Takes the source's whole list, most of which it has taken before. */
  public synchronized void addFromSource(List<Notice> notices) {
    notices.stream().filter(notice -> !lastFromSource.contains(notice)).forEach(this::add);
    lastFromSource = Set.copyOf(notices);
  }

  /** Each partition of the table's topic shows the same migration. */
  synchronized void addFromStream(Table table, String message) {
    String name = table.toString();
    if (newestFirst.stream()
        .noneMatch(n -> n.table().equals(name) && n.message().equals(message))) {
      add(new Notice(clock.get(), name, message));
    }
  }

  private void add(Notice notice) {
    log.warn("Old rows of {} may differ from the source. {}", notice.table(), notice.message());
    newestFirst = Stream.concat(Stream.of(notice), newestFirst.stream()).limit(KEPT).toList();
  }
}
